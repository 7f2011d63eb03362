#include "mlpsweep/select/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "mlpsweep/base/layout.hpp"

namespace mlpsweep {
namespace {

constexpr double least_oscillation = 0.005;
constexpr double least_ringing = 1e-4;  // Enough to keep a run from its tolerance.
constexpr double least_saturation = 0.5;
constexpr double least_stuck_outputs = 0.25;
constexpr double least_gain = 0.1;   // Of the training loss, over constant outputs.
constexpr double least_edge = 0.02;  // Of the error, over constant outputs.

struct Averaged {
  double RunRow::*column;
  double Summary::*mean;
  double Summary::*sd = nullptr;
};

constexpr auto averaged = std::to_array<Averaged>({
    {&RunRow::train_loss, &Summary::train_loss_mean},
    {&RunRow::validation_loss, &Summary::validation_loss_mean},
    {&RunRow::test_loss, &Summary::test_loss_mean},
    {&RunRow::train_error, &Summary::train_error_mean},
    {&RunRow::validation_error, &Summary::validation_error_mean, &Summary::validation_error_sd},
    {&RunRow::test_error, &Summary::test_error_mean, &Summary::test_error_sd},
    {&RunRow::max_output_weight, &Summary::max_output_weight_mean},
    {&RunRow::saturation, &Summary::saturation_mean},
    {&RunRow::oscillation, &Summary::oscillation_mean},
    {&RunRow::effective_weights, &Summary::effective_weights_mean},
    {&RunRow::seconds, &Summary::seconds_mean},
});

constexpr std::array stop_counts{&Summary::converged, &Summary::epoch_limit,   &Summary::validation,
                                 &Summary::gradient,  &Summary::damping_limit, &Summary::diverged,
                                 &Summary::failed,    &Summary::stalled};
static_assert(stop_counts.size() == names(Stop{}).size());

// Lower is better. Single precision makes ties of means that differ only in the order of their
// sums. Errors are counts and often tie, so the loss decides then.
auto rank_key(const Summary& row) {
  const auto key = [](double mean) {
    return std::isnan(mean) ? INFINITY : static_cast<float>(mean);
  };
  return std::tuple{row.is_broken(), key(row.ranked_mean()), key(row.validation_loss_mean),
                    key(row.train_loss_mean)};
}

void rank_contest(std::vector<Summary*>& rows, std::int32_t contest, bool has_tolerance) {
  const bool is_validated = std::ranges::any_of(
      rows, [](const Summary* row) { return !std::isnan(row->validation_error_mean); });
  for (Summary* row : rows) {
    row->contest = contest;
    row->ranked_by = has_tolerance ? "epochs" : is_validated ? "validation_error" : "train_loss";
  }
  std::ranges::stable_sort(rows, {}, [](const Summary* row) { return rank_key(*row); });
  for (std::int32_t rank = 0; Summary * row : rows) row->rank = ++rank;
}

}  // namespace

double Summary::ranked_mean() const {
  return ranked_by == "epochs"       ? epochs_mean
         : ranked_by == "train_loss" ? train_loss_mean
                                     : validation_error_mean;
}

std::string error_text(double error, Task task) {
  return task == Task::classify && !std::isnan(error) ? fmt::format("{:.1f}%", 100 * error)
                                                      : figure(error);
}

Cause cause_of(const Config& config, const RunRow& run) {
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
  const bool ran_out = run.stop == Stop::epoch_limit && find_trainer(config.trainer).takes.epochs;
  return has_goal || ran_out ? Cause::too_slow : Cause::none;
}

void Summariser::add(const RunRow& run) {
  if (static_cast<size_t>(run.config) != config_) close_config();
  config_ = static_cast<size_t>(run.config);
  const Config& config = configs_[config_];
  ++rows_[config_].runs;
  // Only a search keeps test outputs. A failed unit has none, whoever ran it.
  if (run.output_length == 0 && run.stop != Stop::failed) is_swept_[config_] = true;
  ++(rows_[config_].*stop_counts[static_cast<size_t>(run.stop)]);
  ++causes_[static_cast<size_t>(cause_of(config, run))];
  if (run.stop == Stop::failed) return;
  baseline_loss_.add(run.baseline_loss);
  baseline_error_.add(run.baseline_error);
  epochs_.add(config.tolerance > 0 && run.stop != Stop::converged ? config.epochs : run.epochs);
  columns_.resize(averaged.size());
  for (size_t i = 0; i < averaged.size(); ++i) columns_[i].add(run.*averaged[i].column);
}

std::vector<Summary> Summariser::finish() {
  close_config();
  using Terms = std::tuple<std::int32_t, std::string_view, StopOn, double>;
  std::map<Terms, std::vector<Summary*>> contests;
  for (size_t row = 0; row < rows_.size(); ++row) {
    const Config& config = configs_[row];
    if (is_swept_[row] || rows_[row].failed == rows_[row].runs)
      contests[{config.dataset, config.split, config.stop_on, config.tolerance}].push_back(
          &rows_[row]);
  }
  for (std::int32_t contest = 0; auto& [terms, rows] : contests)
    rank_contest(rows, contest++, std::get<double>(terms) > 0);
  return std::move(rows_);
}

// Class weights ask for more errors on the common classes, so then the loss must tell. It must too
// for runs that stored no baseline error.
bool Summariser::is_guessing(const Summary& row) const {
  if (row.is_broken()) return false;
  if (std::isnan(baseline_error_.mean()) || configs_[config_].class_weights != ClassWeights::none)
    return row.train_loss_mean >= (1 - least_edge) * baseline_loss_.mean();
  const double error = configs_[config_].stop_on == StopOn::halves ? row.test_error_mean
                       : std::isnan(row.validation_error_mean)     ? row.train_error_mean
                                                                   : row.validation_error_mean;
  return error >= (1 - least_edge) * baseline_error_.mean();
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
  row.guessing = is_guessing(row);
  epochs_ = baseline_loss_ = baseline_error_ = {};
  columns_.clear();
  causes_ = {};
}

}  // namespace mlpsweep
