#pragma once

#include <algorithm>
#include <span>

// 95% intervals that need no resampling.
namespace mlpsweep {

struct Interval {
  double low = 0;
  double high = 0;

  Interval joined(const Interval& other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
};

// Wilson's, for a share of `count` trials.
Interval wilson_interval(double share, double count);

// Some rows that are independent of the others, and their summed error.
struct BlockError {
  double rows = 0;
  double error = 0;
};

// Student's, for the mean error of a row, from at least two blocks.
Interval share_interval(std::span<const BlockError> blocks);

// The same for squared errors, in the logarithm. Where a few blocks hold most of the error, the
// spread is itself uncertain, and Satterthwaite's degrees of freedom say by how much.
Interval square_interval(std::span<const BlockError> blocks);

}  // namespace mlpsweep
