#pragma once

#include <cstdint>
#include <vector>

#include "mlpsweep/data/table.hpp"
#include "sheet.hpp"

namespace mlpsweep::data {

// As much of a table as can be measured in a few milliseconds: some inputs, and the first target,
// in all rows or in stretches that are spread over the file.
struct Sample {
  Sample(const Sheet& sheet, const Table& table);

  // The target, less what each input explains by a straight line or by its labels' means. The
  // column `withheld` is not used.
  std::vector<double> residuals(size_t withheld = SIZE_MAX) const;

  struct Input {
    size_t column = 0;
    size_t levels = 0;  // 0 for numbers.
    std::vector<double> values;
  };

  std::vector<std::uint32_t> rows;
  std::vector<Input> inputs;
  std::vector<double> target;
  size_t classes = 0;  // 0 for a regression.
};

}  // namespace mlpsweep::data
