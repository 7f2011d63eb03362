#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mlpsweep/encode/encoding.hpp"

namespace mlpsweep {

// The encoding's inputs from the few columns that predict the targets in `rows`: at least one
// column and at most `most`. They are chosen one at a time, for as long as the next one explains
// more than the luckiest of so many useless columns would.
std::vector<Feature> useful_inputs(const Table& table, std::span<const std::uint32_t> rows,
                                   const Encoding& encoding, size_t most);

}  // namespace mlpsweep
