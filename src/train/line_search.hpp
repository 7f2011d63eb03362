#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

namespace mlpsweep {

// A function along a line: its value and slope at a step from the start.
struct LinePoint {
  double step = 0;
  double value = 0;
  double slope = 0;
};

// The minimum of the cubic through two points (Nocedal and Wright, Eq. 3.59), kept a tenth of the
// way from either so that the bracket shrinks. Where there is none, it is the middle.
inline double step_between(const LinePoint& a, const LinePoint& b) {
  const double width = b.step - a.step;
  const double d1 = a.slope + b.slope - 3 * (b.value - a.value) / width;
  const double d2 = std::copysign(std::sqrt(d1 * d1 - a.slope * b.slope), width);
  const double share = 1 - (b.slope + d2 - d1) / (b.slope - a.slope + 2 * d2);
  return a.step + width * (std::isfinite(share) ? std::clamp(share, 0.1, 0.9) : 0.5);
}

// Finds a step that meets the strong Wolfe conditions, as Algorithms 3.5 and 3.6 of Nocedal and
// Wright's Numerical Optimization do. At a relu's kink there may be none; it then gives the lowest
// point that it saw, if that is low enough. The result is the last point that `probe` was asked
// for.
template <class Probe>
std::optional<LinePoint> search_line(const LinePoint& start, double step, Probe&& probe) {
  constexpr double least_decrease = 1e-4;
  constexpr double most_slope = 0.9;
  constexpr int most_probes = 20;
  LinePoint low = start;
  std::optional<LinePoint> high;  // Once there is one, a good step lies between the two.
  for (int probes = 0; probes < most_probes; ++probes) {
    const LinePoint tried = probe(step);
    if (tried.value <= start.value + least_decrease * step * start.slope &&
        tried.value < low.value) {
      if (std::abs(tried.slope) <= -most_slope * start.slope) return tried;
      if (tried.slope * (high ? high->step - low.step : 1) >= 0) high = low;
      low = tried;
    } else {
      high = tried;
    }
    step = high ? step_between(low, *high) : 4 * step;
  }
  if (low.step == 0) return std::nullopt;
  return probe(low.step);
}

}  // namespace mlpsweep
