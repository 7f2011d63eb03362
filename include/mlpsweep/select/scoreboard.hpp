#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "mlpsweep/select/criterion.hpp"
#include "mlpsweep/sweep/result.hpp"

namespace mlpsweep {

// Configs, as places among a workload's. As a model, they are the mean of their outputs.
using Blend = std::vector<std::int32_t>;

// The test part of one split and fold.
struct Fold {
  std::int32_t split = -1;
  std::int32_t fold = -1;
  std::vector<std::uint32_t> rows;
  std::vector<double> training_means;  // Of each output.
};

// The folds that a config's units are scored on. Throws an InputError if they cannot give a score.
std::vector<Fold> folds_of(const Table& table, const Config& config, std::int32_t splits);

// One unit's outputs for its fold's rows. They are NaN if it diverged or failed.
struct UnitOutputs {
  std::vector<double> outputs;
  std::int32_t best_epoch = 0;
};

// Every config's out-of-fold outputs. All configs see the same folds, whose rows, end to end, are
// the board's cases. Whatever order results arrive in, every sum is taken in one order.
class Scoreboard {
 public:
  Scoreboard(const Table& table, std::vector<Fold> folds, Metric metric, bool balances_classes);

  const Table& table() const { return table_; }
  std::span<const Fold> folds() const { return folds_; }
  const Truth& truth() const { return truth_; }
  const Criterion& criterion() const { return criterion_; }

  size_t first_case(size_t fold) const { return first_cases_[fold]; }
  std::span<const std::uint32_t> rows() const { return rows_; }  // The table's, for each case.

  // Cases are resampled in blocks, each of whole groups. A large table's are pooled at random.
  size_t blocks() const { return blocks_; }
  size_t block_of(size_t case_number) const { return block_of_[case_number]; }

  void add(const Result& result);
  const std::map<std::int32_t, UnitOutputs>& outputs_by_seed(std::int32_t config,
                                                             size_t fold) const;

  // For the cases of the first `folds` folds. A config's outputs are the mean over its seeds.
  std::vector<double> outputs(const Blend& blend, size_t folds) const;
  std::vector<Score> scores(const Blend& blend, size_t folds) const;

  // Of always guessing the commonest class, or the mean.
  std::vector<Score> guessing_scores() const;

  std::vector<Score> block_sums(std::span<const Score> scores) const;
  std::vector<Score> fold_means(std::span<const Score> scores) const;

 private:
  void pool_cases();

  const Table& table_;
  std::vector<Fold> folds_;
  std::vector<std::uint32_t> rows_;
  Truth truth_;
  Criterion criterion_;
  std::vector<size_t> first_cases_;  // And then the number of cases.
  size_t blocks_ = 0;
  std::vector<std::uint32_t> block_of_;
  std::map<std::pair<std::int32_t, size_t>, std::map<std::int32_t, UnitOutputs>> units_;
};

Truth truth_of(const Table& table, std::span<const std::uint32_t> rows);

}  // namespace mlpsweep
