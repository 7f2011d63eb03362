#pragma once

#include <span>
#include <vector>

#include "mlpsweep/h5/file.hpp"
#include "mlpsweep/sweep/result.hpp"

namespace mlpsweep {

// Each axis becomes a dimension scale in `group`, which its subgroups share.
void write_arrays(const h5::Group& group, std::span<const Array> arrays);

// Those that write_arrays wrote, in the group and below it.
std::vector<Array> read_arrays(const h5::Group& group);

}  // namespace mlpsweep
