#include "mlpsweep/select/race.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "mlpsweep/select/summary.hpp"

namespace mlpsweep {
namespace {

constexpr double hopeless_errors = 3;  // Standard errors behind the leader.

size_t size_of(std::span<const Config> configs, std::int32_t place) {
  return configs[static_cast<size_t>(place)].architecture().weight_count();
}

bool is_hopeless(const std::vector<Score>& own, const std::vector<Score>& leader) {
  RunningMean gap;
  for (size_t block = 0; block < own.size(); ++block) gap.add(own[block].loss - leader[block].loss);
  return gap.mean() > hopeless_errors * gap.sd() / std::sqrt(static_cast<double>(own.size()));
}

// Nadeau and Bengio (2003): training sets overlap, so more folds cannot shrink the variance to 0.
// The gap must also be within the winner's own error, or an erratic net would pass for its equal.
bool is_within_one_error(const Scoreboard& board, std::int32_t config, std::int32_t winner) {
  const size_t folds = board.folds().size();
  const std::vector<Score> own = board.fold_means(board.scores({config}, folds));
  const std::vector<Score> least = board.fold_means(board.scores({winner}, folds));
  RunningMean gap;
  RunningMean best;
  for (size_t fold = 0; fold < folds; ++fold) {
    gap.add(own[fold].loss - least[fold].loss);
    best.add(least[fold].loss);
  }
  const auto tested = static_cast<double>(board.folds().front().rows.size());
  const double overlap = tested / (static_cast<double>(board.table().rows) - tested);
  return gap.mean() <= std::sqrt(std::min(gap.variance(), best.variance()) *
                                 (1 / static_cast<double>(folds) + overlap));
}

}  // namespace

Entrants ranked(const Scoreboard& board, const Entrants& entrants, size_t folds) {
  std::multimap<double, std::int32_t> by_loss;
  for (const std::int32_t config : entrants) {
    if (const double loss = mean_of(board.scores({config}, folds)).loss; std::isfinite(loss))
      by_loss.emplace(loss, config);
  }
  Entrants order;
  for (const auto& [loss, config] : by_loss) order.push_back(config);
  return order;
}

Entrants promising(const Scoreboard& board, std::span<const Config> configs,
                   const Entrants& entrants, size_t folds, size_t leaders) {
  const Entrants order = ranked(board, entrants, folds);
  if (order.empty()) return {};
  const auto sums = [&](std::int32_t config) {
    return board.block_sums(board.scores({config}, folds));
  };
  const std::vector<Score> leader = sums(order.front());
  Entrants kept;
  size_t least_size = SIZE_MAX;
  for (const std::int32_t config : order) {
    const bool has_a_place = kept.size() < leaders || size_of(configs, config) < least_size;
    if (!has_a_place || is_hopeless(sums(config), leader)) continue;
    kept.push_back(config);
    least_size = std::min(least_size, size_of(configs, config));
  }
  return kept;
}

std::int32_t smallest_as_good(const Scoreboard& board, std::span<const Config> configs,
                              const Entrants& finalists) {
  std::int32_t smallest = finalists.front();
  for (const std::int32_t config : finalists) {
    if (size_of(configs, config) < size_of(configs, smallest) &&
        is_within_one_error(board, config, finalists.front()))
      smallest = config;
  }
  return smallest;
}

std::vector<Score> Candidate::scores(const Scoreboard& board) const {
  std::vector<Score> scores = board.scores(blend, board.folds().size());
  for (Score& score : scores) score.loss *= handicap;
  return scores;
}

std::vector<Candidate> blends_of(const Entrants& finalists, size_t pool) {
  std::vector<Candidate> candidates;
  for (const std::int32_t config : finalists) candidates.push_back({{config}});
  pool = std::min(pool, finalists.size());
  for (size_t chosen = 1; chosen < size_t{1} << pool; ++chosen) {
    if (std::has_single_bit(chosen)) continue;
    Blend& blend = candidates.emplace_back().blend;
    for (size_t i = 0; i < pool; ++i) {
      if ((chosen >> i & 1) != 0) blend.push_back(finalists[i]);
    }
  }
  return candidates;
}

const Candidate& best_of(const Scoreboard& board, std::span<const Candidate> candidates) {
  std::vector<double> gains;
  for (const Candidate& candidate : candidates)
    gains.push_back(-mean_of(candidate.scores(board)).loss);
  return candidates[place_of_largest(gains)];
}

}  // namespace mlpsweep
