#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "limits.hpp"

// Measures of a column's values, taken in some order.
namespace mlpsweep::data {

using Series = std::span<const double>;

// Of some numbers, the missing ones apart.
struct Tally {
  double count = 0;
  double total = 0;
  double squares = 0;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  void add(double value) {
    if (std::isnan(value)) return;
    count += 1;
    total += value;
    squares += value * value;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  double mean() const { return total / count; }
  double deviations() const { return std::max(0.0, squares - total * mean()); }  // Squared, summed.
  double sd() const { return std::sqrt(deviations() / (count - 1)); }
};

inline std::ptrdiff_t count_missing(Series values) {
  return std::ranges::count_if(values, [](double value) { return std::isnan(value); });
}

double mean(Series values);
double variance(Series values);

// Over the pairs that have no NaN; 0 if either side is constant.
double correlation(Series a, Series b);
double autocorrelation(Series values);  // Of each value with the next.

// Of the steps from one value to a different one, the share that go the commoner way.
double share_in_order(Series values);

size_t count_runs(Series values);  // Of equal values.

// The `values` in the order of their `keys`, without those whose key is NaN. Ties are shuffled.
std::vector<double> in_order_of(Series keys, Series values);

// 0 to count - 1, in an order that is random but always the same.
std::vector<std::uint32_t> shuffled_places(size_t count);

}  // namespace mlpsweep::data
