#pragma once

#include <span>
#include <vector>

#include "mlpsweep/select/interval.hpp"
#include "mlpsweep/select/scoreboard.hpp"

namespace mlpsweep {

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
  std::span<const BlockError> blocks() const { return blocks_; }  // Those that were scored.

  // Whether this is the lower in at least 95% of the resamples.
  bool beats(const CorrectedScore& other, double Score::*measure) const;

 private:
  std::vector<Score> resamples_;
  std::vector<BlockError> blocks_;
  Score mean_;
  double balanced_accuracy_ = NAN;
};

}  // namespace mlpsweep
