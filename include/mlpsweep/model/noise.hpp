#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "mlpsweep/base/record.hpp"

namespace mlpsweep {

// One factor in the size of an output's errors. A row of /model/noise_steps.
struct NoiseStep {
  std::int32_t output = 0;
  std::int32_t slot = -1;
  double threshold = 0;
  double factor = 1;

  static void fields(auto&& field) {
    field(Field{"output", "A regression target, counted from 0."}, &NoiseStep::output);
    field(Field{"slot", "The slot of the column that is tested, or -1 for the prediction."},
          &NoiseStep::slot);
    field(Field{"threshold", "The step applies where that value is above this."},
          &NoiseStep::threshold);
    field(Field{"factor", "How many times larger the errors are there."}, &NoiseStep::factor);
  }
};

struct Interval {
  double low = 0;
  double high = 0;

  Interval joined(const Interval& other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
};

// Gives a regression's predictions their intervals, by conformal prediction. `steps` say how large
// the errors tend to be for a row, which is the row's scale. `residuals` are the out-of-fold
// errors, each divided by its row's scale.
struct Noise {
  std::vector<NoiseStep> steps;
  std::vector<std::vector<double>> residuals;  // For each output, ascending. Empty for classes.

  double scale(size_t output, std::span<const double> row, double prediction) const;

  // Where the target lies with the chance `coverage`, which is between 0 and 1.
  Interval interval(size_t output, std::span<const double> row, double prediction,
                    double coverage) const;
};

// Estimates, from a sample in ascending order, the value that this share of new values will lie
// below.
double quantile(std::span<const double> sorted, double share);

}  // namespace mlpsweep
