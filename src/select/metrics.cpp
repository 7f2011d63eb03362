#include "mlpsweep/select/metrics.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "mlpsweep/select/summary.hpp"

namespace mlpsweep {

Truth::Truth(const Schema& schema)
    : classifies_(schema.task == Task::classify), outputs_(schema.outputs()) {
  for (const Column& column : schema.columns) {
    if (column.role != Role::target) continue;
    slots_.push_back(static_cast<size_t>(column.slot));
    names_.push_back(column.name);
  }
}

bool Truth::add(std::span<const double> row) {
  if (std::ranges::any_of(slots_, [&](size_t slot) { return std::isnan(row[slot]); })) return false;
  for (const size_t slot : slots_)
    values_.push_back(classifies_ && row[slot] < 0 ? static_cast<double>(outputs_) : row[slot]);
  return true;
}

std::vector<double> Truth::class_counts() const {
  std::vector<double> counts(outputs_ + 1);
  for (size_t row = 0; row < rows(); ++row) ++counts[class_of(row)];
  return counts;
}

std::vector<double> Truth::variances() const {
  const auto count = static_cast<double>(rows());
  std::vector<double> variances;
  for (size_t k = 0; k < outputs_; ++k) {
    RunningMean values;
    for (size_t row = 0; row < rows(); ++row) values.add(target(row, k));
    variances.push_back(values.variance() * (count - 1) / count);
  }
  return variances;
}

double row_error(const Truth& truth, std::span<const double> outputs, size_t row) {
  const auto own = outputs.subspan(row * truth.outputs(), truth.outputs());
  if (truth.classifies()) return 1 - truth.target(row, place_of_largest(own));
  double squares = 0;
  for (size_t k = 0; k < own.size(); ++k) squares += std::pow(own[k] - truth.target(row, k), 2);
  return squares / static_cast<double>(own.size());
}

// The probability is kept from 0 as scikit-learn keeps it.
double row_log_loss(const Truth& truth, std::span<const double> outputs, size_t row) {
  const size_t label = truth.class_of(row);
  const double given = label < truth.outputs() ? outputs[row * truth.outputs() + label] : 0;
  return -std::log(std::clamp(given, std::numeric_limits<double>::epsilon(), 1.0));
}

std::vector<double> misranked_shares(const Truth& truth, std::span<const double> outputs) {
  std::vector<double> shares(outputs.size() / 2);
  std::array<std::vector<double>, 2> sorted;
  for (size_t row = 0; row < shares.size(); ++row) {
    if (truth.class_of(row) < 2) sorted[truth.class_of(row)].push_back(outputs[2 * row + 1]);
  }
  for (std::vector<double>& scores : sorted) std::ranges::sort(scores);
  for (size_t row = 0; row < shares.size(); ++row) {
    if (truth.class_of(row) >= 2) continue;
    const std::vector<double>& others = sorted[1 - truth.class_of(row)];
    const auto [first, end] = std::equal_range(others.begin(), others.end(), outputs[2 * row + 1]);
    const double below = static_cast<double>((first - others.begin()) + (end - others.begin())) /
                         static_cast<double>(2 * others.size());
    shares[row] = truth.class_of(row) == 0 ? below : 1 - below;
  }
  return shares;
}

MetricTally::MetricTally(const Truth& truth)
    : truth_(truth), members_(truth.outputs() + 1), errors_(members_.size()) {}

void MetricTally::add(std::span<const double> outputs, std::span<const double> shares) {
  const size_t width = truth_.outputs();
  const bool has_two_classes = truth_.classifies() && width == 2;
  const auto misranked =
      has_two_classes ? misranked_shares(truth_, outputs) : std::vector<double>{};
  for (size_t row = 0; row < truth_.rows(); ++row) {
    const double share = shares.empty() ? 1 : shares[row];
    rows_ += share;
    if (truth_.classifies()) {
      const size_t label = truth_.class_of(row);
      members_[label] += share;
      errors_[label] += share * row_error(truth_, outputs, row);
      log_loss_ += share * row_log_loss(truth_, outputs, row);
      if (has_two_classes && label < 2) misranked_[label] += share * misranked[row];
      continue;
    }
    for (size_t k = 0; k < width; ++k) {
      const double miss = outputs[row * width + k] - truth_.target(row, k);
      errors_[k] += share * miss * miss;
      absolute_ += share * std::abs(miss);
    }
  }
}

Metrics MetricTally::result() const {
  Metrics metrics{.rows = static_cast<std::int64_t>(truth_.rows()),
                  .error = std::accumulate(errors_.begin(), errors_.end(), 0.0) / rows_};
  RunningMean mean;
  if (truth_.classifies()) {
    for (size_t label = 0; label < members_.size(); ++label) {
      if (members_[label] > 0) mean.add(1 - errors_[label] / members_[label]);
    }
    metrics.balanced_accuracy = mean.mean();
    metrics.log_loss = log_loss_ / rows_;
    if (truth_.outputs() == 2)
      metrics.auc = 1 - (misranked_[0] / members_[0] + misranked_[1] / members_[1]) / 2;
    return metrics;
  }
  for (size_t k = 0; const double variance : truth_.variances()) {
    const double square = errors_[k] / rows_;
    metrics.targets.push_back(
        {truth_.target_name(k++), std::sqrt(square), variance > 0 ? 1 - square / variance : NAN});
    mean.add(metrics.targets.back().r_squared);
  }
  const auto width = static_cast<double>(truth_.outputs());
  metrics.task = Task::regress;
  metrics.error = std::sqrt(metrics.error / width);
  metrics.r_squared = mean.mean();
  metrics.mae = absolute_ / rows_ / width;
  return metrics;
}

}  // namespace mlpsweep
