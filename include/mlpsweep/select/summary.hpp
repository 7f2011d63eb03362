#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "mlpsweep/sweep/result.hpp"

namespace mlpsweep {

// A row of /summary. Diverged and capped runs count in every mean, since leaving them out flatters
// large rates; a failed unit has nothing to count.
struct Summary {
  std::int64_t runs = 0;
  std::int64_t converged = 0;
  std::int64_t epoch_limit = 0;
  std::int64_t validation = 0;
  std::int64_t gradient = 0;
  std::int64_t damping_limit = 0;
  std::int64_t diverged = 0;
  std::int64_t failed = 0;
  std::int64_t stalled = 0;
  double epochs_mean = NAN;
  double epochs_sd = NAN;
  double train_loss_mean = NAN;
  double validation_loss_mean = NAN;
  double test_loss_mean = NAN;
  double train_error_mean = NAN;
  double validation_error_mean = NAN;
  double validation_error_sd = NAN;
  double test_error_mean = NAN;
  double test_error_sd = NAN;
  double max_output_weight_mean = NAN;
  double saturation_mean = NAN;
  double oscillation_mean = NAN;
  double effective_weights_mean = NAN;
  double seconds_mean = NAN;
  std::string cause;
  bool guessing = false;
  std::int32_t contest = -1;
  std::int32_t rank = 0;
  std::string ranked_by;

  bool is_ranked() const { return rank > 0; }
  bool is_broken() const { return 2 * (diverged + failed) >= runs; }
  double ranked_mean() const;  // The mean of the column that `ranked_by` names.

  static void fields(auto&& field) {
    using S = Summary;
    constexpr std::string_view count = "Runs that stopped for this reason.";
    constexpr std::string_view mean = "The mean of that column of /runs.";
    constexpr std::string_view spread = "The sample standard deviation of that column of /runs.";
    field(Field{"runs", "Finished units of the config in this row of /configs."}, &S::runs);
    field(Field{"converged", count}, &S::converged);
    field(Field{"epoch_limit", count}, &S::epoch_limit);
    field(Field{"validation", count}, &S::validation);
    field(Field{"gradient", count}, &S::gradient);
    field(Field{"damping_limit", count}, &S::damping_limit);
    field(Field{"diverged", count}, &S::diverged);
    field(Field{"failed", count}, &S::failed);
    field(Field{"stalled", count}, &S::stalled);
    field(Field{"epochs_mean", "A run that misses its tolerance counts as the epoch limit."},
          &S::epochs_mean);
    field(Field{"epochs_sd", "The sample standard deviation of the same counts."}, &S::epochs_sd);
    field(Field{"train_loss_mean", mean}, &S::train_loss_mean);
    field(Field{"validation_loss_mean", mean}, &S::validation_loss_mean);
    field(Field{"test_loss_mean", mean}, &S::test_loss_mean);
    field(Field{"train_error_mean", mean}, &S::train_error_mean);
    field(Field{"validation_error_mean", mean}, &S::validation_error_mean);
    field(Field{"validation_error_sd", spread}, &S::validation_error_sd);
    field(Field{"test_error_mean", mean}, &S::test_error_mean);
    field(Field{"test_error_sd", spread}, &S::test_error_sd);
    field(Field{"max_output_weight_mean", mean}, &S::max_output_weight_mean);
    field(Field{"saturation_mean", mean}, &S::saturation_mean);
    field(Field{"oscillation_mean", mean}, &S::oscillation_mean);
    field(Field{"effective_weights_mean", mean}, &S::effective_weights_mean);
    field(Field{"seconds_mean", mean}, &S::seconds_mean);
    field(Field{"cause", "If half its runs or more did not learn, the commonest reason."},
          &S::cause);
    field(Field{"guessing", "Whether its nets do no better than constant outputs."}, &S::guessing);
    field(
        Field{
            "contest",
            "Equal for configs with the same data, split, stop_on and tolerance, which are ranked "
            "together; -1 for tune's."},
        &S::contest);
    field(
        Field{"rank",
              "1 for the best of its contest; 0 for tune's configs, which ran on different folds."},
        &S::rank);
    field(Field{"ranked_by",
                "The column of /runs whose mean the rank follows. It is never a test score."},
          &S::ranked_by);
  }
};

// "3.5%" of rows misclassified, or an RMSE in a few digits.
std::string error_text(double error, Task task);

// Why a run did not learn.
enum class Cause { none, saturated, oscillating, diverged, too_slow, failed };
constexpr auto names(Cause) {
  return std::to_array<std::string_view>(
      {"", "saturated", "oscillating", "diverged", "too slow", "failed"});
}

Cause cause_of(const Config& config, const RunRow& run);

// Welford's running mean and variance.
class RunningMean {
 public:
  void add(double value) {
    const double step = value - mean_;
    mean_ += step / ++count_;
    squares_ += step * (value - mean_);
  }

  double mean() const { return count_ > 0 ? mean_ : NAN; }
  double variance() const { return count_ > 1 ? squares_ / (count_ - 1) : NAN; }
  double sd() const { return std::sqrt(variance()); }

 private:
  double count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

// Takes runs in the order of their configs, and ranks the configs at the end.
class Summariser {
 public:
  explicit Summariser(const std::vector<Config>& configs)
      : configs_(configs), rows_(configs.size()), is_swept_(configs.size()) {}

  void add(const RunRow& run);
  std::vector<Summary> finish();

 private:
  void close_config();
  bool is_guessing(const Summary& row) const;

  const std::vector<Config>& configs_;
  std::vector<Summary> rows_;
  size_t config_ = 0;
  std::vector<bool> is_swept_;  // For each config, whether any of its runs is not a search's.
  RunningMean epochs_;
  RunningMean baseline_loss_;
  RunningMean baseline_error_;
  std::vector<RunningMean> columns_;
  std::array<std::int64_t, names(Cause{}).size()> causes_{};
};

}  // namespace mlpsweep
