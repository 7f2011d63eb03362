#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>

namespace mlpsweep::test {

// The largest absolute difference. It is infinite for unequal sizes and for a NaN on one side only.
double gap(const auto& found, const auto& expected) {
  if (std::size(found) != std::size(expected)) return INFINITY;
  double most = 0;
  for (std::size_t i = 0; i < std::size(found); ++i) {
    const double a = found[i];
    const double b = expected[i];
    if (std::isnan(a) != std::isnan(b)) return INFINITY;
    if (!std::isnan(a) && a != b) most = std::max(most, std::abs(a - b));
  }
  return most;
}

}  // namespace mlpsweep::test
