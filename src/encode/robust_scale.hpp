#pragma once

#include <span>
#include <vector>

#include "mlpsweep/encode/encoding.hpp"

namespace mlpsweep {

// The curve of `scale = robust` for a column whose `sorted` values are not all equal. It is the
// mean of two scalings: a value's rank, mapped to a normal distribution, which no outlier can
// flatten; and its z-score, softly clipped, which keeps the distances that ranks lose.
std::vector<Knot> robust_knots(std::span<const double> sorted, double mean, double sd);

}  // namespace mlpsweep
