#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "mlpsweep/train/train.hpp"

namespace mlpsweep {

// The epoch with the least loss on some held-out rows, and its weights.
template <class T>
struct BestEpoch {
  Rows<T> rows;
  Buffer<T> weights;
  double loss = HUGE_VAL;
  int epoch = 0;
  double effective_weights = NAN;
  int rises = 0;  // Since that epoch.
};

// Decides after each epoch whether to go on, and keeps the best weights for early stopping.
template <class T>
class StopRules {
 public:
  StopRules(const Training<T>& training, const Monitoring<T>& monitoring)
      : net_(training.net),
        rows_(training.rows),
        evaluator_(monitoring.evaluator),
        options_(monitoring.stop) {
    if (monitoring.halves[1].count() > 0) {
      for (const Rows<T>& half : monitoring.halves) bests_.push_back({half, net_.parameters});
    } else if (const Rows<T>& rows = monitoring.validation;
               options_.patience > 0 && rows.count() > 0) {
      bests_.push_back({rows, net_.parameters, evaluator_.loss(rows)});
    }
  }

  // As of the last check; NaN if that did not need it.
  double validation_loss() const { return bests_.size() == 1 ? last_loss_ : NAN; }

  // `first_row` is a pass that has just taken the first training row forward.
  std::optional<Stop> check(int epoch, const EpochReport<T>& report, const Pass<T>& first_row) {
    const bool converged = options_.tolerance > 0 && fits(first_row) && others_fit();
    // A half that has run out of patience has made its choice. If it went on looking, the choice
    // would depend on how long the other half kept the run alive, and that half is scored by it.
    for (BestEpoch<T>& best : bests_) {
      if (!is_settled(best)) compare(epoch, report, best);
    }
    if (!std::isfinite(report.totals.loss)) return Stop::diverged;
    if (converged) return Stop::converged;
    const auto settled = [&](const BestEpoch<T>& best) { return is_settled(best); };
    if (!bests_.empty() && std::ranges::all_of(bests_, settled)) return Stop::validation;
    return std::nullopt;
  }

  // Leaves the net with the weights to keep, and says in `summary` which they are.
  void restore_best(TrainingSummary<T>& summary) {
    if (bests_.empty()) return;
    net_.parameters.swap(bests_.front().weights);
    summary.best_epoch = bests_.front().epoch;
    summary.effective_weights = bests_.front().effective_weights;
    if (bests_.back().epoch != summary.best_epoch)
      summary.second_choice.swap(bests_.back().weights);
  }

 private:
  // Written so that a NaN does not fit.
  bool fits(const Pass<T>& pass) const {
    const View<const T> outputs = pass.outputs();
    for (size_t k = 0; k < outputs.rows; ++k) {
      if (!(std::abs(outputs[k][0] - pass.targets()[k][0]) < options_.tolerance)) return false;
    }
    return true;
  }

  // Whether all rows but the first are within the tolerance. It starts from the row that last
  // missed, which usually misses again.
  bool others_fit() {
    for (size_t tried = 0; tried < rows_.count();
         ++tried, last_miss_ = (last_miss_ + 1) % rows_.count()) {
      if (last_miss_ != 0 && !fits(evaluator_.show(rows_, last_miss_))) return false;
    }
    return true;
  }

  bool is_settled(const BestEpoch<T>& best) const {
    return options_.patience > 0 && best.rises >= options_.patience;
  }

  void compare(int epoch, const EpochReport<T>& report, BestEpoch<T>& best) {
    last_loss_ = evaluator_.loss(best.rows);
    if (last_loss_ < best.loss) {
      best.weights = net_.parameters;
      best.loss = last_loss_;
      best.epoch = epoch;
      best.effective_weights = report.effective_weights;
      best.rises = 0;
    } else if (last_loss_ != best.loss) {
      ++best.rises;
    }
  }

  Net<T>& net_;
  Rows<T> rows_;
  Evaluator<T>& evaluator_;
  StopOptions options_;
  size_t last_miss_ = 0;
  double last_loss_ = NAN;
  // Empty without early stopping. Otherwise there is one for the validation rows, or one for each
  // half.
  std::vector<BestEpoch<T>> bests_;
};

}  // namespace mlpsweep
