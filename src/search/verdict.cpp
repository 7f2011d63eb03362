#include "verdict.hpp"

#include <algorithm>
#include <numeric>

#include "mlpsweep/select/bootstrap.hpp"
#include "mlpsweep/select/summary.hpp"

namespace mlpsweep {
namespace {

std::vector<double> block_sizes(const Scoreboard& board) {
  std::vector<double> sizes(board.blocks());
  for (size_t i = 0; i < board.rows().size(); ++i) ++sizes[board.block_of(i)];
  return sizes;
}

CorrectedScore corrected(const Scoreboard& board, std::span<const Candidate> candidates) {
  std::vector<std::vector<Score>> sums;
  for (const Candidate& candidate : candidates)
    sums.push_back(board.block_sums(candidate.scores(board)));
  return {sums, block_sizes(board)};
}

// Each row counts each candidate as often as the resamples that missed the row picked it.
Metrics corrected_metrics(const Scoreboard& board, std::span<const Candidate> candidates,
                          const CorrectedScore& score) {
  MetricTally tally(board.truth());
  std::vector<double> shares(board.rows().size());
  for (size_t candidate = 0; candidate < candidates.size(); ++candidate) {
    for (size_t i = 0; i < shares.size(); ++i)
      shares[i] = score.share(board.block_of(i), candidate);
    if (std::ranges::max(shares) > 0)
      tally.add(board.outputs(candidates[candidate].blend, board.folds().size()), shares);
  }
  Metrics metrics = tally.result();

  std::vector<bool> is_scored(board.table().rows);  // With several shuffles, more than once.
  for (const std::uint32_t row : board.rows()) is_scored[row] = true;
  metrics.rows = std::ranges::count(is_scored, true);
  const Interval interval = score.error_interval().joined(mean_error_interval(
      score.blocks(), board.truth().classifies(), static_cast<double>(metrics.rows)));
  metrics.error_low = board.truth().readable(interval.low);
  metrics.error_high = board.truth().readable(interval.high);
  return metrics;
}

std::int64_t find_outlier(const Scoreboard& board, const Blend& blend) {
  constexpr size_t least_rows = 50;  // Among fewer, the worst row often has half.
  if (board.truth().classifies() || board.table().rows < least_rows) return -1;
  std::vector<double> errors(board.table().rows);
  for (size_t i = 0; const Score& score : board.scores(blend, board.folds().size()))
    errors[board.rows()[i++]] += score.weighted_error;
  const size_t worst = place_of_largest(errors);
  return 2 * errors[worst] > std::accumulate(errors.begin(), errors.end(), 0.0)
             ? static_cast<std::int64_t>(worst)
             : -1;
}

// A one-way analysis of variance of one config's error, with seeds inside folds.
void add_spreads(const Scoreboard& board, std::int32_t config, Selection& selection) {
  RunningMean within;
  RunningMean between;
  RunningMean seed_share;  // Of the variance between seeds, what is left in a fold's mean.
  RunningMean epochs;
  for (size_t fold = 0; fold < board.folds().size(); ++fold) {
    const Truth truth = truth_of(board.table(), board.folds()[fold].rows);
    RunningMean errors;
    for (const auto& [seed, unit] : board.outputs_by_seed(config, fold)) {
      errors.add(
          board.truth().readable(mean_of(board.criterion().scores(truth, unit.outputs)).error));
      epochs.add(unit.best_epoch);
    }
    if (board.outputs_by_seed(config, fold).size() > 1) within.add(errors.variance());
    between.add(errors.mean());
    seed_share.add(1 / static_cast<double>(board.outputs_by_seed(config, fold).size()));
  }
  selection.seed_sd = std::sqrt(within.mean());
  const double from_seeds = std::isnan(within.mean()) ? 0 : within.mean() * seed_share.mean();
  selection.split_sd = std::sqrt(std::max(between.variance() - from_seeds, 0.0));
  selection.refit_epochs = static_cast<std::int32_t>(std::lround(epochs.mean()));
}

double own_error(const Scoreboard& board, std::int32_t config) {
  return board.truth().readable(mean_of(board.scores({config}, board.folds().size())).error);
}

// A rival that diverged has no score, and so is not called beaten.
void add_rivals(const Scoreboard& board, const Standings& standings, const CorrectedScore& model,
                Selection& selection) {
  const CorrectedScore guess(std::array{board.block_sums(board.guessing_scores())},
                             block_sizes(board));
  selection.baseline_error = board.truth().readable(guess.mean().error);
  selection.beats_baseline = model.beats(guess, &Score::weighted_error);
  selection.learnt = selection.beats_baseline || model.beats(guess, &Score::loss);

  if (!standings.linear.empty()) {
    std::vector<Candidate> with_nets = standings.candidates;
    std::erase_if(with_nets, [&](const Candidate& candidate) {
      return std::ranges::count(standings.linear, candidate.blend.front()) > 0;
    });
    const CorrectedScore nets = corrected(board, with_nets);
    const CorrectedScore linear = corrected(board, blends_of(standings.linear, 0));
    selection.linear_error = board.truth().readable(linear.mean().error);
    selection.beats_linear = nets.beats(linear, &Score::weighted_error);
    selection.trails_linear = linear.beats(nets, &Score::weighted_error);
  }
  if (!standings.rule.empty()) {
    const CorrectedScore rule = corrected(board, blends_of(standings.rule, 0));
    selection.rule_error = board.truth().readable(rule.mean().error);
    selection.beats_rule = model.beats(rule, &Score::weighted_error);
  }
}

}  // namespace

Selection judge(const Scoreboard& board, std::span<const Config> configs,
                const Standings& standings) {
  const CorrectedScore model = corrected(board, standings.candidates);
  Selection selection{corrected_metrics(board, standings.candidates, model)};
  selection.at_bound = standings.at_bound;
  selection.weighted = board.criterion().is_weighted();
  selection.outlier_row = find_outlier(board, standings.model);
  add_rivals(board, standings, model, selection);

  const std::int32_t best = standings.nets.front();
  const std::int32_t smallest = smallest_as_good(board, configs, standings.nets);
  selection.config_id = configs[static_cast<size_t>(best)].id;
  selection.uncorrected_error = own_error(board, best);
  selection.smallest_config_id = configs[static_cast<size_t>(smallest)].id;
  selection.smallest_error = own_error(board, smallest);
  add_spreads(board, best, selection);
  return selection;
}

std::vector<Array> out_of_fold_arrays(const Scoreboard& board, const Blend& blend) {
  std::vector<double> rows;
  std::vector<double> numbers;
  size_t folds = 0;
  for (const Fold& fold : board.folds()) {
    if (fold.split != board.folds().front().split) break;
    rows.insert(rows.end(), fold.rows.begin(), fold.rows.end());
    numbers.resize(rows.size(), fold.fold);
    ++folds;
  }
  const size_t count = rows.size();
  const size_t width = board.truth().outputs();
  std::vector<double> targets;
  for (size_t i = 0; i < count * width; ++i)
    targets.push_back(board.truth().target(i / width, i % width));
  return {
      {"table_row",
       "Its place among the table's rows that have a target, from 0.",
       "row",
       {count},
       std::move(rows),
       true},
      {"fold", "The fold whose nets gave the outputs.", "row", {count}, std::move(numbers), true},
      {"outputs",
       "Out-of-fold outputs, one for each class or target.",
       "row,output",
       {count, width},
       board.outputs(blend, folds)},
      {"targets",
       "1 for the true class and 0 for the others, or the true values.",
       "row,output",
       {count, width},
       std::move(targets)}};
}

}  // namespace mlpsweep
