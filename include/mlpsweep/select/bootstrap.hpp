#pragma once

#include <span>
#include <vector>

#include "mlpsweep/select/scoreboard.hpp"

namespace mlpsweep {

struct Interval {
  double low = 0;
  double high = 0;
};

// Wilson's 95% interval for a share of `count` trials.
Interval wilson_interval(double share, double count);

// What picking the best of some configs is worth on rows that took no part in the picking
// (Tsamardinos, Greasidou and Borboudakis 2018). Each resample of the blocks picks a config, and
// the blocks that it missed score that config. Resamples are the same for every set of configs.
class CorrectedScore {
 public:
  // The configs have finite scores on every fold.
  CorrectedScore(const Scoreboard& board, std::span<const std::int32_t> configs);

  const Score& mean() const { return mean_; }
  double balanced_accuracy() const { return balanced_accuracy_; }
  Interval error_interval() const;  // The middle 95% of the resamples.

  // Whether this is the lower in at least 95% of the resamples.
  bool beats(const CorrectedScore& other, double Score::*measure) const;

 private:
  std::vector<Score> resamples_;
  Score mean_;
  double balanced_accuracy_ = NAN;
};

}  // namespace mlpsweep
