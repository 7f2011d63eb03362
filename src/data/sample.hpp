#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mlpsweep/data/table.hpp"
#include "sheet.hpp"

namespace mlpsweep::data {

// As much of a table as can be measured in a few milliseconds: some inputs, and the first target,
// in all rows or in stretches that are spread over the file.
struct Sample {
  Sample(const Sheet& sheet, const Table& table);

  // What is left of the target after the inputs, but for one column, have each explained what a
  // straight line or their labels' means can.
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

// Over the pairs that have no NaN; 0 if either side is constant.
double correlation(std::span<const double> a, std::span<const double> b);

// Of each value with the next.
inline double autocorrelation(std::span<const double> values) {
  return values.size() < 2 ? 0 : correlation(values.first(values.size() - 1), values.subspan(1));
}

double variance(std::span<const double> values);

// The `values` in the order of their `keys`, without those whose key is NaN. Ties are shuffled.
std::vector<double> in_order_of(std::span<const double> keys, std::span<const double> values);

// 0 to count - 1, in an order that is random but always the same.
std::vector<std::uint32_t> shuffled_places(size_t count);

}  // namespace mlpsweep::data
