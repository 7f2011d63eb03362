#pragma once

#include <cstdint>
#include <vector>

#include "mlpsweep/data/table.hpp"

namespace mlpsweep {

// How many rows repeat an earlier one, if they are many and chance cannot explain them, as after
// oversampling; otherwise 0. A net would be tested on rows that it had trained on. In a table of a
// few coarse columns repeats are natural, and new rows will repeat old ones too.
size_t count_copies(const Table& table);

// For each row, a number below the count of rows. Rows that must stay together share it.
std::vector<std::uint32_t> group_numbers(const Table& table);

}  // namespace mlpsweep
