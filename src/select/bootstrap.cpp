#include "mlpsweep/select/bootstrap.hpp"

#include <algorithm>
#include <numeric>

#include "mlpsweep/base/random.hpp"

namespace mlpsweep {
namespace {

constexpr std::uint64_t resample_count = 600;

}  // namespace

CorrectedScore::CorrectedScore(std::span<const std::vector<Score>> sums,
                               std::span<const double> sizes)
    : shares_(sizes.size(), sums.size()) {
  resample(sums, sizes);
  for (size_t block = 0; block < sizes.size(); ++block) {
    const std::span<double> shares = shares_.view().row(block);
    const double picks = std::accumulate(shares.begin(), shares.end(), 0.0);
    Score own;
    for (size_t i = 0; i < shares.size(); ++i) own += sums[i][block] * (shares[i] /= picks);
    mean_ += own;
    blocks_.push_back({sizes[block], own.error});
  }
  mean_ = mean_ * (1 / std::accumulate(sizes.begin(), sizes.end(), 0.0));
}

// Leaves in `shares_` how often each block scored each candidate.
void CorrectedScore::resample(std::span<const std::vector<Score>> sums,
                              std::span<const double> sizes) {
  const size_t blocks = sizes.size();
  Matrix<double> losses(blocks, sums.size());
  for (size_t i = 0; i < sums.size(); ++i) {
    for (size_t block = 0; block < blocks; ++block) losses[block][i] = sums[i][block].loss;
  }
  std::vector<double> missed;
  std::vector<double> totals;
  for (std::uint64_t number = 0; number < resample_count; ++number) {
    Random random(Purpose::bootstrap, {number});
    missed.assign(blocks, 1);
    totals.assign(sums.size(), 0);
    for (size_t draw = 0; draw < blocks; ++draw) {
      const size_t block = random.below(blocks);
      missed[block] = 0;
      for (size_t i = 0; i < totals.size(); ++i) totals[i] += losses[block][i];
    }
    const auto pick = static_cast<size_t>(std::ranges::min_element(totals) - totals.begin());
    Score sum;
    double rows = 0;
    for (size_t block = 0; block < blocks; ++block) {
      sum += sums[pick][block] * missed[block];
      rows += sizes[block] * missed[block];
      shares_[block][pick] += missed[block];
    }
    if (rows > 0) resamples_.push_back(sum * (1 / rows));
  }
}

Interval CorrectedScore::error_interval() const {
  std::vector<Score> sorted = resamples_;
  std::ranges::sort(sorted, {}, &Score::error);
  const size_t tail = sorted.size() / 40;
  return {std::min(mean_.error, sorted[tail].error),
          std::max(mean_.error, sorted[sorted.size() - 1 - tail].error)};
}

bool CorrectedScore::beats(const CorrectedScore& other, double Score::*measure) const {
  size_t wins = 0;
  for (size_t i = 0; i < resamples_.size(); ++i)
    wins += resamples_[i].*measure < other.resamples_[i].*measure ? 1 : 0;
  return 20 * wins >= 19 * resamples_.size();
}

}  // namespace mlpsweep
