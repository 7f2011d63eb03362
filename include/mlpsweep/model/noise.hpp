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

// How far a regression's targets lay from its out-of-fold predictions, and where they lay further.
// Its intervals are conformal ones, on residuals that were divided by their row's scale.
struct Noise {
  std::vector<NoiseStep> steps;
  std::vector<std::vector<double>> residuals;  // For each output, ascending. Empty for classes.

  double scale(size_t output, std::span<const double> row, double prediction) const;

  // Where the target lies with the chance `coverage`, which is between 0 and 1.
  Interval interval(size_t output, std::span<const double> row, double prediction,
                    double coverage) const;
};

// The value that a share of such values lies below, as estimated from an ascending sample.
double quantile(std::span<const double> sorted, double share);

}  // namespace mlpsweep
