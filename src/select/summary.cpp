#include "mlpsweep/select/summary.hpp"

#include <algorithm>

namespace mlpsweep {
namespace {

constexpr double least_oscillation = 0.005;
constexpr double least_ringing = 1e-4;  // Enough to keep a run from its tolerance.
constexpr double least_saturation = 0.5;
constexpr double least_stuck_outputs = 0.25;
constexpr double least_gain = 0.1;  // Of the training loss, over constant outputs.

struct Averaged {
  double Run::*column;
  double Summary::*mean;
  double Summary::*sd = nullptr;
};

constexpr auto averaged = std::to_array<Averaged>({
    {&Run::train_loss, &Summary::train_loss_mean},
    {&Run::validation_loss, &Summary::validation_loss_mean},
    {&Run::test_loss, &Summary::test_loss_mean},
    {&Run::train_error, &Summary::train_error_mean},
    {&Run::validation_error, &Summary::validation_error_mean, &Summary::validation_error_sd},
    {&Run::test_error, &Summary::test_error_mean, &Summary::test_error_sd},
    {&Run::max_output_weight, &Summary::max_output_weight_mean},
    {&Run::saturation, &Summary::saturation_mean},
    {&Run::oscillation, &Summary::oscillation_mean},
    {&Run::seconds, &Summary::seconds_mean},
});

constexpr std::array stop_counts{&Summary::converged, &Summary::epoch_limit,   &Summary::validation,
                                 &Summary::gradient,  &Summary::damping_limit, &Summary::diverged,
                                 &Summary::failed};
static_assert(stop_counts.size() == names(Stop{}).size());

}  // namespace

Cause cause_of(const Config& config, const Run& run) {
  if (run.stop == Stop::failed) return Cause::failed;
  if (run.stop == Stop::diverged) return Cause::diverged;
  const bool has_goal = config.tolerance > 0;
  if (has_goal ? run.stop == Stop::converged
               : run.train_loss < (1 - least_gain) * run.baseline_loss)
    return Cause::none;
  if (run.oscillation > least_oscillation) return Cause::oscillating;
  if (run.saturation > least_saturation || run.stuck_outputs > least_stuck_outputs)
    return Cause::saturated;
  if (has_goal && run.oscillation > least_ringing) return Cause::oscillating;
  // A run that early stopping ended with nothing learnt may have had nothing to learn.
  return has_goal || run.stop == Stop::epoch_limit ? Cause::too_slow : Cause::none;
}

void Summariser::add(const Run& run) {
  if (static_cast<size_t>(run.config) != config_) close_config();
  config_ = static_cast<size_t>(run.config);
  const Config& config = configs_[config_];
  ++rows_[config_].runs;
  ++(rows_[config_].*stop_counts[static_cast<size_t>(run.stop)]);
  ++causes_[static_cast<size_t>(cause_of(config, run))];
  if (run.stop == Stop::failed) return;
  epochs_.add(config.tolerance > 0 && run.stop != Stop::converged ? config.epochs : run.epochs);
  columns_.resize(averaged.size());
  for (size_t i = 0; i < averaged.size(); ++i) columns_[i].add(run.*averaged[i].column);
}

std::vector<Summary> Summariser::finish() {
  close_config();
  return std::move(rows_);
}

void Summariser::close_config() {
  if (rows_.empty() || rows_[config_].runs == 0) return;
  Summary& row = rows_[config_];
  row.epochs_mean = epochs_.mean();
  row.epochs_sd = epochs_.sd();
  for (size_t i = 0; i < columns_.size(); ++i) {
    row.*averaged[i].mean = columns_[i].mean();
    if (averaged[i].sd != nullptr) row.*averaged[i].sd = columns_[i].sd();
  }
  if (2 * causes_.front() <= row.runs) {
    row.cause = name_of(
        static_cast<Cause>(std::max_element(causes_.begin() + 1, causes_.end()) - causes_.begin()));
  }
  epochs_ = {};
  columns_.clear();
  causes_ = {};
}

}  // namespace mlpsweep
