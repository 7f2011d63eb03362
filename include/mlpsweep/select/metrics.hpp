#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "mlpsweep/data/table.hpp"

// How good a model's outputs are. Outputs are rows x outputs, row-major, in the targets' units.
namespace mlpsweep {

// What a model should have said for some rows.
class Truth {
 public:
  explicit Truth(const Schema& schema);

  // False, and nothing is added, if the row lacks a target.
  bool add(std::span<const double> row);

  bool classifies() const { return classifies_; }
  size_t outputs() const { return outputs_; }
  size_t rows() const { return values_.size() / slots_.size(); }
  const std::string& target_name(size_t target) const { return names_[target]; }

  // A class that training never saw is outputs(), which no model can choose.
  size_t class_of(size_t row) const { return static_cast<size_t>(values_[row]); }

  // The target's value or, for classes, 1 for the true one and 0 for the others.
  double target(size_t row, size_t output) const {
    return classifies_ ? static_cast<double>(class_of(row) == output)
                       : values_[row * outputs_ + output];
  }

  // A mean error as people read it: the share misclassified, or the RMSE.
  double readable(double error) const { return classifies_ ? error : std::sqrt(error); }

  // For each class, the number of its rows; for each regression target, its variance.
  std::vector<double> class_counts() const;
  std::vector<double> variances() const;

 private:
  bool classifies_;
  size_t outputs_;
  std::vector<size_t> slots_;
  std::vector<std::string> names_;
  std::vector<double> values_;
};

// A row of /targets.
struct TargetScore {
  std::string name;
  double error = NAN;
  double r_squared = NAN;

  static void fields(auto&& field) {
    field(Field{"name", "A regression target."}, &TargetScore::name);
    field(Field{"error", "Its RMSE."}, &TargetScore::error);
    field(Field{"r_squared", "The share of its variance that is explained."},
          &TargetScore::r_squared);
  }
};

// The keys that `score --json` and `tune --json` share. What does not apply is NaN.
struct Metrics {
  Task task = Task::classify;
  std::int64_t rows = 0;
  double error = NAN;
  double error_low = NAN;
  double error_high = NAN;
  double balanced_accuracy = NAN;
  double auc = NAN;
  double log_loss = NAN;
  double r_squared = NAN;
  double mae = NAN;
  std::vector<TargetScore> targets;  // A table of its own in a file.

  static void fields(auto&& field) {
    using M = Metrics;
    field(Field{"task", "classify or regress."}, &M::task);
    field(Field{"rows", "Rows that were scored."}, &M::rows);
    field(Field{"error", "The model's share misclassified, or RMSE, to expect on new data."},
          &M::error);
    field(Field{"error_low", "The lower end of its 95% interval."}, &M::error_low);
    field(Field{"error_high", "The upper end of its 95% interval."}, &M::error_high);
    field(Field{"balanced_accuracy", "The mean of the classes' recalls."}, &M::balanced_accuracy);
    field(Field{"auc", "The area under the ROC curve, for two classes."}, &M::auc);
    field(Field{"log_loss", "Minus the mean logarithm of the true class's probability."},
          &M::log_loss);
    field(Field{"r_squared", "The share of variance explained, as a mean over the targets."},
          &M::r_squared);
    field(Field{"mae", "The mean absolute error."}, &M::mae);
  }
};

// 1 for a wrong class, or the squared error as a mean over the targets.
double row_error(const Truth& truth, std::span<const double> outputs, size_t row);
double row_log_loss(const Truth& truth, std::span<const double> outputs, size_t row);

// For each row of two classes, the share of the other class's rows that rank on the wrong side of
// it, with ties as halves. Over either class, the mean is 1 less the area under the ROC curve.
std::vector<double> misranked_shares(const Truth& truth, std::span<const double> outputs);

// Adds up the metrics of one model, or of several that each count for a share of each row.
class MetricTally {
 public:
  explicit MetricTally(const Truth& truth);

  // With no `shares`, each row counts whole.
  void add(std::span<const double> outputs, std::span<const double> shares = {});

  Metrics result() const;  // Without the interval.

 private:
  const Truth& truth_;
  double rows_ = 0;
  std::vector<double> members_;  // For each class.
  std::vector<double> errors_;   // For each class its mistakes, or for each target its squares.
  double log_loss_ = 0;
  double absolute_ = 0;
  std::array<double, 2> misranked_{};
};

}  // namespace mlpsweep
