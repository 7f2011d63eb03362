#pragma once

#include <cstdint>
#include <vector>

#include "mlpsweep/data/table.hpp"

namespace mlpsweep {

// For each row, a number below the count of rows. Rows that depend on each other share it. For rows
// that depend on their neighbours in time, it numbers twenty stretches.
std::vector<std::uint32_t> group_numbers(const Table& table);

}  // namespace mlpsweep
