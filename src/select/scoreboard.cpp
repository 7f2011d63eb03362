#include "mlpsweep/select/scoreboard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "mlpsweep/base/random.hpp"
#include "mlpsweep/data/groups.hpp"
#include "mlpsweep/encode/split.hpp"
#include "mlpsweep/select/summary.hpp"

namespace mlpsweep {
namespace {

constexpr size_t most_blocks = 1024;

std::vector<double> mean_targets(const Matrix<double>& targets, const Parts& parts) {
  std::vector<double> means(targets.columns());
  for (const auto* rows : {&parts.train, &parts.validation}) {
    for (const std::uint32_t row : *rows) {
      for (size_t k = 0; k < means.size(); ++k) means[k] += targets[row][k];
    }
  }
  for (double& mean : means)
    mean /= static_cast<double>(parts.train.size() + parts.validation.size());
  return means;
}

}  // namespace

Score Trial::mean() const {
  Score sum;
  for (const Score& score : scores) sum += score;
  return sum * (1 / static_cast<double>(scores.size()));
}

Scoreboard::Scoreboard(const Sweep& sweep)
    : table_(sweep.job.sources.front().table),
      seeds_(sweep.launch.seeds),
      targets_(table_.rows, table_.outputs()) {
  const Config& like = sweep.job.configs.front();
  std::vector<std::uint32_t> all(table_.rows);
  std::iota(all.begin(), all.end(), 0);
  encode(table_, all, fit_encoding(table_, all, {Scale::none}).outputs, targets_.view());
  weigh_losses(all, like.class_weights);
  pool_rows();

  const SplitPlan plan = SplitPlan::parse(like.split);
  for (const auto& [config, split, number, seed] :
       list_units({.job = {.configs = {like}}, .launch = {.splits = sweep.launch.splits}})) {
    Parts parts =
        split_rows(table_, plan, {std::max(0, split), std::max(0, number), like.stratify});
    if (parts.test.empty())
      throw InputError(
          fmt::format("split = {} has no test rows to score the nets on; use cv5", like.split));
    const Fold& fold = folds_.emplace_back(Fold{split, number, std::move(parts.test)});
    trials_[{guessing, split, number, 0}] = guess(fold, mean_targets(targets_, parts));
  }
  std::set<size_t> scored;
  each_score(guessing, folds_.size(),
             [&](size_t row, const Score&) { scored.insert(block_of(row)); });
  if (scored.size() < 2) {
    throw InputError(
        fmt::format("split = {} tests only one row or group, which shows nothing of the score's "
                    "spread; use cv5",
                    like.split));
  }
}

void Scoreboard::weigh_losses(std::span<const std::uint32_t> rows, ClassWeights weights) {
  loss_weights_.assign(targets_.columns(), 1);
  is_weighted_ =
      table_.task == Task::classify ? weights == ClassWeights::balanced : targets_.columns() > 1;
  if (weights == ClassWeights::balanced) loss_weights_ = balanced_class_weights(table_, rows);
  if (table_.task == Task::classify) return;
  for (size_t k = 0; k < loss_weights_.size(); ++k) {
    Moments target;
    for (const std::uint32_t row : rows) target.add(targets_[row][k]);
    const auto count = static_cast<double>(rows.size());
    if (target.variance() > 0) loss_weights_[k] = count / (target.variance() * (count - 1));
  }
}

void Scoreboard::pool_rows() {
  block_of_ = group_numbers(table_);
  std::vector<std::uint32_t> places(std::ranges::max(block_of_) + size_t{1});
  std::iota(places.begin(), places.end(), 0);
  Random(Purpose::bootstrap, {}).shuffle(std::span(places));
  blocks_ = std::min(most_blocks, places.size());
  for (std::uint32_t& block : block_of_) block = places[block] % most_blocks;
}

Score Scoreboard::score(std::span<const double> output, size_t row) const {
  double squares = 0;
  double scaled_squares = 0;
  for (size_t k = 0; k < output.size(); ++k) {
    const double square = std::pow(output[k] - targets_[row][k], 2);
    squares += square;
    scaled_squares += loss_weights_[k] * square;
  }
  if (!std::isfinite(squares)) return {NAN, NAN, NAN};
  if (table_.task == Task::regress)
    return Score{scaled_squares, squares, scaled_squares} *
           (1 / static_cast<double>(output.size()));
  const double mistake = 1 - targets_[row][place_of_largest(output)];
  const double weight = loss_weights_[class_of(row)];
  return {weight * squares, mistake, weight * mistake};
}

// The best constant outputs for a weighted loss are the weighted shares.
Trial Scoreboard::guess(const Fold& fold, const std::vector<double>& means) const {
  std::vector<double> best = means;
  if (table_.task == Task::classify) {
    const double total = std::inner_product(means.begin(), means.end(), loss_weights_.begin(), 0.0);
    for (size_t k = 0; k < best.size(); ++k) best[k] *= loss_weights_[k] / total;
  }
  Trial trial;
  for (const std::uint32_t row : fold.rows) {
    trial.scores.push_back(score(means, row));
    trial.scores.back().loss = score(best, row).loss;
  }
  return trial;
}

void Scoreboard::add(const Result& result) {
  const Run& run = result.run;
  const Fold& fold = *std::ranges::find_if(
      folds_, [&](const Fold& each) { return each.split == run.split && each.fold == run.fold; });
  Trial trial{.best_epoch = run.best_epoch};
  // Early stopping gives a diverged run weights to score, but nobody should be sent down that road.
  if (run.stop != Stop::diverged) trial.outputs = result.test_outputs;
  const size_t width = targets_.columns();
  trial.outputs.resize(fold.rows.size() * width, NAN);
  for (size_t i = 0; i < fold.rows.size(); ++i)
    trial.scores.push_back(score(std::span(trial.outputs).subspan(i * width, width), fold.rows[i]));
  trials_[run.unit()] = std::move(trial);
}

const Trial& Scoreboard::trial(std::int32_t config, const Fold& fold, std::int32_t seed) const {
  return trials_.at({config, fold.split, fold.fold, config == guessing ? 0 : seed});
}

Score Scoreboard::mean(std::int32_t config, size_t folds) const {
  Score sum;
  double count = 0;
  each_score(config, folds, [&](size_t, const Score& score) {
    sum += score;
    ++count;
  });
  return sum * (1 / count);
}

Score Scoreboard::mean_on(std::int32_t config, const Fold& fold) const {
  Score sum;
  for (std::int32_t seed = 0; seed < seeds_; ++seed) sum += trial(config, fold, seed).mean();
  return sum * (1.0 / seeds_);
}

std::vector<Score> Scoreboard::block_sums(std::int32_t config, size_t folds) const {
  std::vector<Score> sums(blocks_);
  each_score(config, folds, [&](size_t row, const Score& score) { sums[block_of_[row]] += score; });
  return sums;
}

}  // namespace mlpsweep
