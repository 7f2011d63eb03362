#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "mlpsweep/sweep/grid.hpp"
#include "mlpsweep/sweep/result.hpp"

namespace mlpsweep {

// Configs compete on the loss, which is smooth: the Brier score, or the squared error over the
// target's variance. People are told the error: 1 for a wrong class, or the squared error.
// Verdicts rest on the error weighted as the loss is, by class or by target.
struct Score {
  double loss = 0;
  double error = 0;
  double weighted_error = 0;

  Score& operator+=(const Score& other) {
    loss += other.loss;
    error += other.error;
    weighted_error += other.weighted_error;
    return *this;
  }
  Score operator*(double factor) const {
    return {loss * factor, error * factor, weighted_error * factor};
  }
};

// The test part of one split and fold.
struct Fold {
  std::int32_t split = -1;
  std::int32_t fold = -1;
  std::vector<std::uint32_t> rows;
};

// One unit's outputs for its fold's rows. Its scores are NaN if it diverged or failed.
struct Trial {
  std::vector<double> outputs;
  std::vector<Score> scores;
  std::int32_t best_epoch = 0;

  Score mean() const;
};

// Every config's out-of-fold scores, row by row. All configs see the same folds. Whatever order
// results arrive in, every sum is taken in one order.
class Scoreboard {
 public:
  // Stands for always guessing the commonest class, or the mean.
  static constexpr std::int32_t guessing = -1;

  // The folds are those of the sweep's first config. Throws an InputError if they have no rows.
  explicit Scoreboard(const Sweep& sweep);

  const Table& table() const { return table_; }
  std::span<const Fold> folds() const { return folds_; }
  std::int32_t seeds() const { return seeds_; }
  std::span<const double> targets(size_t row) const { return targets_.view().row(row); }
  size_t class_of(size_t row) const { return place_of_largest(targets(row)); }
  bool is_weighted() const { return is_weighted_; }

  // Rows are resampled in blocks, each of whole groups. A large table's rows are pooled at random.
  size_t blocks() const { return blocks_; }
  size_t block_of(size_t row) const { return block_of_[row]; }

  void add(const Result& result);
  const Trial& trial(std::int32_t config, const Fold& fold, std::int32_t seed) const;

  // Calls visit(row, score) for each test row of the first `folds` folds, and each seed.
  void each_score(std::int32_t config, size_t folds, auto&& visit) const {
    for (const Fold& fold : std::span(folds_).first(folds)) {
      for (std::int32_t seed = 0; seed < seeds_; ++seed) {
        const std::vector<Score>& scores = trial(config, fold, seed).scores;
        for (size_t i = 0; i < scores.size(); ++i) visit(fold.rows[i], scores[i]);
      }
    }
  }

  Score mean(std::int32_t config, size_t folds) const;
  Score mean_on(std::int32_t config, const Fold& fold) const;
  std::vector<Score> block_sums(std::int32_t config, size_t folds) const;

  // A mean error as people read it: the share misclassified, or the RMSE.
  double readable(double error) const {
    return table_.task == Task::classify ? error : std::sqrt(error);
  }

 private:
  void pool_rows();
  void weigh_losses(std::span<const std::uint32_t> rows, ClassWeights weights);
  Score score(std::span<const double> output, size_t row) const;
  Trial guess(const Fold& fold, const std::vector<double>& means) const;

  const Table& table_;
  std::int32_t seeds_;
  Matrix<double> targets_;
  std::vector<double> loss_weights_;  // For each class, or each target.
  bool is_weighted_ = false;
  std::vector<Fold> folds_;
  size_t blocks_ = 0;
  std::vector<std::uint32_t> block_of_;
  std::map<Unit, Trial> trials_;
};

}  // namespace mlpsweep
