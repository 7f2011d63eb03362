#pragma once

#include <cstddef>

#include "sheet.hpp"

namespace mlpsweep::data {

// Drops the rows of sums and means that end a spreadsheet, and returns their number.
std::size_t drop_totals(Sheet& sheet);

}  // namespace mlpsweep::data
