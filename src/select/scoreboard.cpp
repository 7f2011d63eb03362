#include "mlpsweep/select/scoreboard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "mlpsweep/base/random.hpp"
#include "mlpsweep/encode/split.hpp"
#include "mlpsweep/sweep/grid.hpp"

namespace mlpsweep {
namespace {

constexpr size_t most_blocks = 512;

std::vector<double> mean_outputs(const Truth& truth) {
  std::vector<double> sums =
      truth.classifies() ? truth.class_counts() : std::vector<double>(truth.outputs());
  sums.resize(truth.outputs());
  for (size_t row = 0; !truth.classifies() && row < truth.rows(); ++row) {
    for (size_t k = 0; k < sums.size(); ++k) sums[k] += truth.target(row, k);
  }
  for (double& sum : sums) sum /= static_cast<double>(truth.rows());
  return sums;
}

std::vector<std::uint32_t> rows_in_turn(std::span<const Fold> folds) {
  std::vector<std::uint32_t> rows;
  for (const Fold& fold : folds) rows.insert(rows.end(), fold.rows.begin(), fold.rows.end());
  return rows;
}

}  // namespace

Truth truth_of(const Table& table, std::span<const std::uint32_t> rows) {
  Truth truth(table);
  for (const std::uint32_t row : rows) truth.add(table.row(row));
  return truth;
}

std::vector<Fold> folds_of(const Table& table, const Config& config, std::int32_t splits) {
  const SplitPlan plan = SplitPlan::parse(config.split);
  const std::vector<std::uint32_t> groups = group_numbers(table);
  std::vector<Fold> folds;
  bool tests_several = false;
  for (const Unit& unit :
       list_units({.workload = {.configs = {config}}, .launch = {.splits = splits}})) {
    Parts parts =
        split_rows(table, plan, {std::max(0, unit.split), std::max(0, unit.fold), config.stratify});
    if (parts.test.empty())
      throw InputError(
          fmt::format("split = {} has no test rows to score the nets on; use cv5", config.split));
    parts.train.insert(parts.train.end(), parts.validation.begin(), parts.validation.end());
    folds.push_back(
        {unit.split, unit.fold, std::move(parts.test), mean_outputs(truth_of(table, parts.train))});
    for (const std::uint32_t row : folds.back().rows)
      tests_several = tests_several || groups[row] != groups[folds.front().rows.front()];
  }
  if (tests_several) return folds;
  throw InputError(fmt::format(
      "split = {} tests only one row or group, which shows nothing of the score's spread; use cv5",
      config.split));
}

Scoreboard::Scoreboard(const Table& table, std::vector<Fold> folds, Metric metric,
                       bool balances_classes)
    : table_(table),
      folds_(std::move(folds)),
      rows_(rows_in_turn(folds_)),
      truth_(truth_of(table, rows_)),
      criterion_(truth_, metric, balances_classes),
      first_cases_{0} {
  for (const Fold& fold : folds_) first_cases_.push_back(first_cases_.back() + fold.rows.size());
  pool_cases();
}

void Scoreboard::pool_cases() {
  const std::vector<std::uint32_t> groups = group_numbers(table_);
  std::vector<bool> is_scored(std::ranges::max(groups) + size_t{1});
  for (const std::uint32_t row : rows_) is_scored[groups[row]] = true;
  std::vector<std::uint32_t> scored;
  for (std::uint32_t group = 0; group < is_scored.size(); ++group) {
    if (is_scored[group]) scored.push_back(group);
  }
  Random(Purpose::bootstrap, {}).shuffle(std::span(scored));
  std::vector<std::uint32_t> block_of_group(is_scored.size());
  for (std::uint32_t place = 0; place < scored.size(); ++place)
    block_of_group[scored[place]] = place % most_blocks;
  blocks_ = std::min(most_blocks, scored.size());
  for (const std::uint32_t row : rows_) block_of_.push_back(block_of_group[groups[row]]);
}

void Scoreboard::add(const Result& result) {
  const RunRow& run = result.run;
  const auto fold = std::ranges::find_if(
      folds_, [&](const Fold& each) { return each.split == run.split && each.fold == run.fold; });
  UnitOutputs unit{.best_epoch = run.best_epoch};
  // Early stopping gives a diverged run weights to score, but nobody should be sent down that road.
  if (run.stop != Stop::diverged) unit.outputs = result.test_outputs;
  unit.outputs.resize(fold->rows.size() * truth_.outputs(), NAN);
  units_[{run.config, fold - folds_.begin()}][run.seed] = std::move(unit);
}

const std::map<std::int32_t, UnitOutputs>& Scoreboard::outputs_by_seed(std::int32_t config,
                                                                       size_t fold) const {
  return units_.at({config, fold});
}

std::vector<double> Scoreboard::outputs(const Blend& blend, size_t folds) const {
  std::vector<double> means(first_case(folds) * truth_.outputs());
  for (size_t fold = 0; fold < folds; ++fold) {
    double* to = &means[first_case(fold) * truth_.outputs()];
    for (const std::int32_t config : blend) {
      const auto& seeds = outputs_by_seed(config, fold);
      const double share = 1 / static_cast<double>(blend.size() * seeds.size());
      for (const auto& [seed, unit] : seeds) {
        for (size_t i = 0; i < unit.outputs.size(); ++i) to[i] += share * unit.outputs[i];
      }
    }
  }
  return means;
}

std::vector<Score> Scoreboard::scores(const Blend& blend, size_t folds) const {
  return criterion_.scores(truth_, outputs(blend, folds));
}

std::vector<Score> Scoreboard::guessing_scores() const {
  const auto scores_of = [&](auto guess) {
    std::vector<double> outputs;
    for (const Fold& fold : folds_) {
      const std::vector<double>& constant = guess(fold.training_means);
      for (size_t i = 0; i < fold.rows.size(); ++i)
        outputs.insert(outputs.end(), constant.begin(), constant.end());
    }
    return criterion_.scores(truth_, outputs);
  };
  // Where classes are balanced, the guess with the least loss is not the commonest class.
  std::vector<Score> scores = scores_of(std::identity{});
  const std::vector<Score> best =
      scores_of([&](const std::vector<double>& means) { return criterion_.best_guess(means); });
  for (size_t i = 0; i < scores.size(); ++i) scores[i].loss = best[i].loss;
  return scores;
}

std::vector<Score> Scoreboard::block_sums(std::span<const Score> scores) const {
  std::vector<Score> sums(blocks_);
  for (size_t i = 0; i < scores.size(); ++i) sums[block_of_[i]] += scores[i];
  return sums;
}

std::vector<Score> Scoreboard::fold_means(std::span<const Score> scores) const {
  std::vector<Score> means;
  for (size_t fold = 0; fold < folds_.size(); ++fold)
    means.push_back(mean_of(scores.subspan(first_case(fold), folds_[fold].rows.size())));
  return means;
}

}  // namespace mlpsweep
