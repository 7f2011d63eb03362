#pragma once

#include <span>

#include "mlpsweep/model/noise.hpp"

// 95% intervals that need no resampling.
namespace mlpsweep {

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

// The upper end of Fay and Feuer's (1997) gamma interval for the mean error of a row. It allows for
// one more block, with `unseen_error`, that the sample happened to miss.
double gamma_bound(std::span<const BlockError> blocks, double unseen_error);

// Those that suit the task, joined. For classes that includes Wilson's for `rows` trials, since
// with few mistakes their spread cannot show how many more there might have been.
Interval mean_error_interval(std::span<const BlockError> blocks, bool classifies, double rows);

}  // namespace mlpsweep
