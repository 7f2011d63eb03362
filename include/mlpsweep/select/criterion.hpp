#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "mlpsweep/select/metrics.hpp"

namespace mlpsweep {

// `automatic` is the Brier score, or the squared error over the target's variance. Both are smooth,
// so they tell models apart on fewer rows than a count of mistakes does.
enum class Metric { automatic, error, balanced_error, auc, log_loss, rmse, mae };
constexpr auto names(Metric) {
  return std::to_array<std::string_view>(
      {"auto", "error", "balanced-error", "auc", "log-loss", "rmse", "mae"});
}

// How a model did on a row, or a sum or mean of such.
struct Score {
  double loss = 0;            // By the metric that decides the winner.
  double error = 0;           // 1 for a wrong class, or the squared error: what people are told.
  double weighted_error = 0;  // With each target, or each balanced class, counting alike.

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

Score mean_of(std::span<const Score> scores);

// Scores a model row by row, so that any metric can be raced and resampled in one way.
class Criterion {
 public:
  // Class weights and targets' variances are those of `truth`. Throws an InputError if the metric
  // does not suit the task.
  Criterion(const Truth& truth, Metric metric, bool balances_classes);

  bool is_weighted() const { return is_weighted_; }

  // For the first rows of `truth`, as many as have outputs. All are NaN if any output is not
  // finite.
  std::vector<Score> scores(const Truth& truth, std::span<const double> outputs) const;

  // The constant outputs that do best, given each output's mean in training.
  std::vector<double> best_guess(std::vector<double> means) const;

 private:
  Score class_score(const Truth& truth, std::span<const double> outputs, size_t row) const;
  Score regression_score(const Truth& truth, std::span<const double> outputs, size_t row) const;

  Metric metric_;
  bool classifies_;
  bool is_weighted_;
  std::vector<double> weights_;  // They make each class, or each target, count alike.
};

}  // namespace mlpsweep
