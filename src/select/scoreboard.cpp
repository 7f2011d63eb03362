#include "mlpsweep/select/scoreboard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "mlpsweep/base/random.hpp"
#include "mlpsweep/data/split.hpp"
#include "mlpsweep/select/summary.hpp"

namespace mlpsweep {
namespace {

constexpr size_t most_blocks = 1024;

size_t largest(std::span<const double> values) {
  return static_cast<size_t>(std::ranges::max_element(values) - values.begin());
}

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
  encode(table_, all, fit_encoding(table_, all, Scale::none).outputs, targets_.view());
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
    std::vector<double> guess = mean_targets(targets_, parts);
    const Fold& fold =
        folds_.emplace_back(Fold{split, number, std::move(parts.test), std::move(guess)});
    std::vector<double> outputs;
    for (size_t i = 0; i < fold.rows.size(); ++i)
      outputs.insert(outputs.end(), fold.guess.begin(), fold.guess.end());
    trials_[{guessing, split, number, 0}] = score(fold, std::move(outputs));
  }
}

void Scoreboard::weigh_losses(std::span<const std::uint32_t> rows, ClassWeights weights) {
  loss_weights_.assign(targets_.columns(), 1);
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
  const Column* group = table_.find(Role::group);
  block_of_.resize(table_.rows);
  for (size_t row = 0; row < table_.rows; ++row) {
    block_of_[row] = static_cast<std::uint32_t>(
        group == nullptr ? static_cast<double>(row)
                         : table_.row(row)[static_cast<size_t>(group->slot)]);
  }
  std::vector<std::uint32_t> places(std::ranges::max(block_of_) + size_t{1});
  std::iota(places.begin(), places.end(), 0);
  Random(Purpose::bootstrap, {}).shuffle(std::span(places));
  blocks_ = std::min(most_blocks, places.size());
  for (std::uint32_t& block : block_of_) block = places[block] % most_blocks;
}

size_t Scoreboard::class_of(size_t row) const { return largest(targets(row)); }

Trial Scoreboard::score(const Fold& fold, std::vector<double> outputs) const {
  const size_t width = targets_.columns();
  outputs.resize(fold.rows.size() * width, NAN);
  std::vector<Score> scores(fold.rows.size());
  for (size_t i = 0; i < scores.size(); ++i) {
    const std::span<const double> output = std::span(outputs).subspan(i * width, width);
    const std::span<const double> target = targets(fold.rows[i]);
    Score sum;
    for (size_t k = 0; k < width; ++k)
      sum += Score{loss_weights_[k], 1} * ((output[k] - target[k]) * (output[k] - target[k]));
    if (!std::isfinite(sum.error)) {
      scores[i] = {NAN, NAN};
    } else if (table_.task == Task::classify) {
      scores[i] = {sum.error * loss_weights_[largest(target)], 1 - target[largest(output)]};
    } else {
      scores[i] = sum * (1 / static_cast<double>(width));
    }
  }
  return {std::move(outputs), std::move(scores)};
}

void Scoreboard::add(const Result& result) {
  const Run& run = result.run;
  const auto fold = std::ranges::find_if(
      folds_, [&](const Fold& each) { return each.split == run.split && each.fold == run.fold; });
  Trial& trial = trials_[run.unit()] = score(*fold, result.test_outputs);
  trial.best_epoch = run.best_epoch;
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

Score Scoreboard::mean(std::int32_t config, const Fold& fold) const {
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
