#pragma once

#include <optional>

#include "mlpsweep/train/train.hpp"

namespace mlpsweep {

// Decides after each epoch whether to go on, and keeps the best weights for early stopping.
template <class T>
class StopRules {
 public:
  StopRules(const Training<T>& training, const Monitoring<T>& monitoring)
      : net_(training.net), rows_(training.rows), with_(monitoring) {
    if (!stops_early()) return;
    best_loss_ = with_.evaluator.loss(with_.validation);
    best_weights_ = net_.parameters;
  }

  bool stops_early() const { return with_.stop.patience > 0 && with_.validation.count() > 0; }

  // As of the last check; NaN unless stops_early().
  double validation_loss() const { return validation_loss_; }

  // `first_row` has just seen the first training row.
  std::optional<Stop> check(int epoch, const EpochReport& report, const Pass<T>& first_row) {
    const bool converged = with_.stop.tolerance > 0 && fits(first_row, 0) && others_fit();
    if (stops_early()) compare_with_best(epoch);
    if (!std::isfinite(report.totals.loss)) return Stop::diverged;
    if (converged) return Stop::converged;
    if (stops_early() && rises_ >= with_.stop.patience) return Stop::validation;
    return std::nullopt;
  }

  // Leaves the net with the weights to keep, and returns their epoch.
  int restore_best(int last_epoch) {
    if (!stops_early()) return last_epoch;
    net_.parameters.swap(best_weights_);
    return best_epoch_;
  }

 private:
  // Written so that a NaN does not fit.
  bool fits(const Pass<T>& pass, size_t row) const {
    const View<const T> outputs = pass.outputs();
    for (size_t k = 0; k < outputs.rows; ++k) {
      if (!(std::abs(outputs[k][0] - rows_.targets[row][k]) < with_.stop.tolerance)) return false;
    }
    return true;
  }

  // Starts from the row that last missed, which usually misses again.
  bool others_fit() {
    for (size_t tried = 0; tried < rows_.count();
         ++tried, last_miss_ = (last_miss_ + 1) % rows_.count()) {
      if (last_miss_ != 0 && !fits(with_.evaluator.show(rows_, last_miss_), last_miss_))
        return false;
    }
    return true;
  }

  void compare_with_best(int epoch) {
    validation_loss_ = with_.evaluator.loss(with_.validation);
    if (validation_loss_ < best_loss_) {
      best_loss_ = validation_loss_;
      best_weights_ = net_.parameters;
      best_epoch_ = epoch;
      rises_ = 0;
    } else if (validation_loss_ != best_loss_) {
      ++rises_;
    }
  }

  Net<T>& net_;
  Rows<T> rows_;
  const Monitoring<T>& with_;
  size_t last_miss_ = 0;
  double validation_loss_ = NAN;
  double best_loss_ = NAN;
  Buffer<T> best_weights_;
  int best_epoch_ = 0;
  int rises_ = 0;
};

}  // namespace mlpsweep
