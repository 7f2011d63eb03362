#include "mlpsweep/select/bootstrap.hpp"

#include <algorithm>
#include <numeric>

#include "mlpsweep/base/random.hpp"
#include "mlpsweep/select/summary.hpp"

namespace mlpsweep {
namespace {

constexpr std::uint64_t resample_count = 600;

struct Resampled {
  std::vector<Score> scores;
  Matrix<double> picks;  // Blocks x configs: how often a block scored each config.
};

Resampled resample(const Scoreboard& board, std::span<const std::int32_t> configs) {
  const size_t blocks = board.blocks();
  const size_t folds = board.folds().size();
  std::vector<double> rows(blocks);
  board.each_score(Scoreboard::guessing, folds,
                   [&](size_t row, const Score&) { ++rows[board.block_of(row)]; });
  std::vector<std::vector<Score>> sums;
  Matrix<double> losses(blocks, configs.size());
  for (const std::int32_t config : configs) {
    sums.push_back(board.block_sums(config, folds));
    for (size_t block = 0; block < blocks; ++block)
      losses[block][sums.size() - 1] = sums.back()[block].loss;
  }

  Resampled result{.picks = Matrix<double>(blocks, configs.size())};
  for (std::uint64_t number = 0; number < resample_count; ++number) {
    Random random(Purpose::bootstrap, {number});
    std::vector<double> missed(blocks, 1);
    std::vector<double> totals(configs.size());
    for (size_t draw = 0; draw < blocks; ++draw) {
      const size_t block = random.below(blocks);
      missed[block] = 0;
      for (size_t i = 0; i < totals.size(); ++i) totals[i] += losses[block][i];
    }
    const auto pick = static_cast<size_t>(std::ranges::min_element(totals) - totals.begin());
    Score sum;
    double count = 0;
    for (size_t block = 0; block < blocks; ++block) {
      sum += sums[pick][block] * missed[block];
      count += rows[block] * missed[block];
      result.picks[block][pick] += missed[block];
    }
    if (count > 0) result.scores.push_back(sum * (1 / count));
  }
  return result;
}

}  // namespace

CorrectedScore::CorrectedScore(const Scoreboard& board, std::span<const std::int32_t> configs) {
  Resampled resampled = resample(board, configs);
  resamples_ = std::move(resampled.scores);
  Matrix<double>& picks = resampled.picks;
  for (size_t block = 0; block < picks.rows(); ++block) {
    const std::span<double> counts = picks.view().row(block);
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    for (double& count : counts) count /= total;
  }

  // A row's score is the mean over the configs that were picked without it.
  const bool classifies = board.table().task == Task::classify;
  std::vector<double> mistakes(classifies ? board.table().outputs() : 1);
  std::vector<double> members(mistakes.size());
  blocks_.resize(board.blocks());
  for (size_t i = 0; i < configs.size(); ++i) {
    board.each_score(configs[i], board.folds().size(), [&](size_t row, const Score& score) {
      const double share = picks[board.block_of(row)][i];
      const size_t label = classifies ? board.class_of(row) : 0;
      mean_ += score * share;
      mistakes[label] += score.error * share;
      members[label] += share;
      BlockError& block = blocks_[board.block_of(row)];
      block = {block.rows + share, block.error + score.error * share};
    });
  }
  mean_ = mean_ * (1 / std::accumulate(members.begin(), members.end(), 0.0));
  std::erase_if(blocks_, [](const BlockError& block) { return block.rows == 0; });
  Moments recall;
  for (size_t label = 0; classifies && label < members.size(); ++label) {
    if (members[label] > 0) recall.add(1 - mistakes[label] / members[label]);
  }
  balanced_accuracy_ = recall.mean();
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
