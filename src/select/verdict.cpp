#include "mlpsweep/select/verdict.hpp"

#include <algorithm>
#include <numeric>

#include "mlpsweep/select/bootstrap.hpp"
#include "mlpsweep/select/summary.hpp"

namespace mlpsweep {
namespace {

std::int64_t scored_rows(const Scoreboard& board) {
  std::vector<bool> scored(board.table().rows);
  for (const Fold& fold : board.folds()) {
    for (const std::uint32_t row : fold.rows) scored[row] = true;
  }
  return std::ranges::count(scored, true);
}

void add_score(const Scoreboard& board, const CorrectedScore& nets, Selection& selection) {
  Interval interval = nets.error_interval();
  if (board.table().task == Task::classify) {
    // With few mistakes, resamples cannot show how many more there might have been.
    interval =
        interval.joined(wilson_interval(nets.mean().error, static_cast<double>(selection.rows)));
    interval = interval.joined(share_interval(nets.blocks()));
    selection.balanced_accuracy = nets.balanced_accuracy();
  } else {
    interval = interval.joined(square_interval(nets.blocks()));
    selection.r_squared = 1 - nets.mean().loss;
  }
  selection.error = board.readable(nets.mean().error);
  selection.error_low = board.readable(interval.low);
  selection.error_high = board.readable(interval.high);
}

std::int64_t find_outlier(const Scoreboard& board, std::int32_t config) {
  constexpr size_t least_rows = 50;  // Among fewer, the worst row often has half.
  if (board.table().task == Task::classify || board.table().rows < least_rows) return -1;
  std::vector<double> errors(board.table().rows);
  board.each_score(config, board.folds().size(),
                   [&](size_t row, const Score& score) { errors[row] += score.weighted_error; });
  const size_t worst = place_of_largest(errors);
  return 2 * errors[worst] > std::accumulate(errors.begin(), errors.end(), 0.0)
             ? static_cast<std::int64_t>(worst)
             : -1;
}

// A one-way analysis of variance of one net's error, with seeds inside folds.
void add_noise(const Scoreboard& board, const Finalists& finalists, Selection& selection) {
  RunningMean within;
  RunningMean between;
  for (const Fold& fold : board.folds()) {
    RunningMean errors;
    for (std::int32_t seed = 0; seed < finalists.winner_seeds; ++seed) {
      errors.add(board.readable(board.trial(finalists.nets.front(), fold, seed).mean().error));
    }
    within.add(errors.variance());
    between.add(errors.mean());
  }
  selection.seed_sd = std::sqrt(within.mean());
  selection.split_sd =
      std::sqrt(std::max(between.variance() - within.mean() / finalists.winner_seeds, 0.0));
}

// Rows to train on grow by about half, and so do the steps in an epoch; the epochs stay.
std::int32_t epochs_to_refit(const Scoreboard& board, const Finalists& finalists) {
  RunningMean epochs;
  for (const Fold& fold : board.folds()) {
    for (std::int32_t seed = 0; seed < finalists.winner_seeds; ++seed)
      epochs.add(board.trial(finalists.nets.front(), fold, seed).best_epoch);
  }
  return std::max(1, static_cast<std::int32_t>(std::lround(epochs.mean())));
}

}  // namespace

Selection judge(const Scoreboard& board, std::span<const Config> configs,
                const Finalists& finalists) {
  const auto own_error = [&](std::int32_t config) {
    return board.readable(board.mean(config, board.folds().size()).error);
  };
  const Config& winner = configs[static_cast<size_t>(finalists.nets.front())];
  const std::int32_t smallest = smallest_as_good(board, configs, finalists.nets);
  Selection selection{.task = board.table().task,
                      .rows = scored_rows(board),
                      .config_id = winner.id,
                      .hidden = winner.hidden,
                      .rate = winner.effective_rate,
                      .trainer = winner.trainer,
                      .refit_epochs = epochs_to_refit(board, finalists),
                      .uncorrected_error = own_error(finalists.nets.front()),
                      .smallest_config_id = configs[static_cast<size_t>(smallest)].id,
                      .smallest_hidden = configs[static_cast<size_t>(smallest)].hidden,
                      .smallest_rate = configs[static_cast<size_t>(smallest)].effective_rate,
                      .smallest_error = own_error(smallest),
                      .baseline_error = own_error(Scoreboard::guessing)};
  const CorrectedScore nets(board, finalists.nets);
  add_score(board, nets, selection);
  add_noise(board, finalists, selection);
  selection.weighted = board.is_weighted();
  selection.outlier_row = find_outlier(board, finalists.nets.front());

  const CorrectedScore guess(board, std::array{Scoreboard::guessing});
  selection.beats_baseline = nets.beats(guess, &Score::weighted_error);
  selection.learnt = selection.beats_baseline || nets.beats(guess, &Score::loss);
  if (!finalists.linear.empty()) {
    const CorrectedScore linear(board, finalists.linear);
    selection.linear_error = board.readable(linear.mean().error);
    selection.beats_linear = nets.beats(linear, &Score::weighted_error);
    selection.trails_linear = linear.beats(nets, &Score::weighted_error);
  }
  selection.beats_rule = true;
  if (!finalists.rule.empty()) {
    selection.rule_error = own_error(finalists.rule.front());
    selection.beats_rule =
        nets.beats(CorrectedScore(board, finalists.rule), &Score::weighted_error);
  }
  return selection;
}

std::vector<Array> out_of_fold_arrays(const Scoreboard& board, std::int32_t config) {
  std::vector<double> rows;
  std::vector<double> folds;
  std::vector<double> outputs;
  std::vector<double> targets;
  for (const Fold& fold : board.folds()) {
    if (fold.split != board.folds().front().split) break;
    rows.insert(rows.end(), fold.rows.begin(), fold.rows.end());
    folds.resize(rows.size(), fold.fold);
    std::ranges::copy(board.trial(config, fold, 0).outputs, std::back_inserter(outputs));
    for (const std::uint32_t row : fold.rows)
      std::ranges::copy(board.targets(row), std::back_inserter(targets));
  }
  const size_t count = rows.size();
  const std::vector shape{count, board.table().outputs()};
  return {{"table_row",
           "Its place among the table's rows that have a target, from 0.",
           "row",
           {count},
           std::move(rows),
           true},
          {"fold", "The fold whose net gave the outputs.", "row", {count}, std::move(folds), true},
          {"outputs", "Out-of-fold outputs, one for each row of /model/outputs.", "row,output",
           shape, std::move(outputs)},
          {"targets", "1 for the true class and 0 for the others, or the true values.",
           "row,output", shape, std::move(targets)}};
}

}  // namespace mlpsweep
