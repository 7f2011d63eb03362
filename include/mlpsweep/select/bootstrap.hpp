#pragma once

#include <span>
#include <vector>

#include "mlpsweep/base/matrix.hpp"
#include "mlpsweep/select/criterion.hpp"
#include "mlpsweep/select/interval.hpp"

namespace mlpsweep {

// What picking the best of some candidates is worth on rows that took no part in the picking
// (Tsamardinos, Greasidou and Borboudakis 2018). Each resample of the blocks picks the candidate
// with the least loss, and the blocks that it missed score that pick. The resamples depend only on
// the number of blocks, so two sets of candidates can be compared resample by resample.
class CorrectedScore {
 public:
  // `sums` holds each candidate's finite scores, summed by block. `sizes` counts each block's rows.
  CorrectedScore(std::span<const std::vector<Score>> sums, std::span<const double> sizes);

  // How often, of the times that the block scored a pick, the pick was this candidate.
  double share(size_t block, size_t candidate) const { return shares_[block][candidate]; }

  const Score& mean() const { return mean_; }
  std::span<const BlockError> blocks() const { return blocks_; }
  Interval error_interval() const;  // The middle 95% of the resamples.

  // Whether this is the lower in at least 95% of the resamples.
  bool beats(const CorrectedScore& other, double Score::*measure) const;

 private:
  void resample(std::span<const std::vector<Score>> sums, std::span<const double> sizes);

  std::vector<Score> resamples_;
  Matrix<double> shares_;
  std::vector<BlockError> blocks_;
  Score mean_;
};

}  // namespace mlpsweep
