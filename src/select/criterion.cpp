#include "mlpsweep/select/criterion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "mlpsweep/base/error.hpp"

namespace mlpsweep {
namespace {

// Mistakes and ranks often tie. This much of the Brier score then decides, and changes nothing
// else.
constexpr double tie_break = 1e-9;

void check_suits(Metric metric, const Truth& truth) {
  const bool is_for_numbers = metric == Metric::rmse || metric == Metric::mae;
  if (metric != Metric::automatic && is_for_numbers == truth.classifies()) {
    throw InputError(fmt::format("metric = {} is not for {}", name_of(metric),
                                 truth.classifies()
                                     ? "classes; use error, balanced-error, auc or log-loss"
                                     : "a regression; use rmse or mae"));
  }
  if (metric == Metric::auc && truth.outputs() != 2) {
    throw InputError(fmt::format("metric = auc is for two classes, and there are {}; use log-loss",
                                 truth.outputs()));
  }
}

}  // namespace

Score mean_of(std::span<const Score> scores) {
  Score sum;
  for (const Score& score : scores) sum += score;
  return sum * (1 / static_cast<double>(scores.size()));
}

Criterion::Criterion(const Truth& truth, Metric metric, bool balances_classes)
    : metric_(metric),
      classifies_(truth.classifies()),
      is_weighted_(classifies_ ? balances_classes || metric == Metric::balanced_error
                               : truth.outputs() > 1),
      weights_(classifies_ ? truth.class_counts() : truth.variances()) {
  check_suits(metric, truth);
  const auto present = std::ranges::count_if(weights_, [](double size) { return size > 0; });
  const double total =
      classifies_ ? static_cast<double>(truth.rows()) / static_cast<double>(present) : 1;
  for (double& weight : weights_) weight = weight > 0 ? total / weight : 1;
}

Score Criterion::class_score(const Truth& truth, std::span<const double> outputs,
                             size_t row) const {
  const double weight = is_weighted_ ? weights_[truth.class_of(row)] : 1;
  const double mistake = row_error(truth, outputs, row);
  double brier = 0;
  for (size_t k = 0; k < truth.outputs(); ++k)
    brier += std::pow(outputs[row * truth.outputs() + k] - truth.target(row, k), 2);
  const double loss = metric_ == Metric::automatic  ? weight * brier
                      : metric_ == Metric::log_loss ? weight * row_log_loss(truth, outputs, row)
                      : metric_ == Metric::error    ? tie_break * brier + mistake
                      : metric_ == Metric::auc      ? tie_break * brier  // scores() adds the rest.
                                                    : tie_break * brier + weight * mistake;
  return {loss, mistake, weight * mistake};
}

Score Criterion::regression_score(const Truth& truth, std::span<const double> outputs,
                                  size_t row) const {
  Score sum;
  for (size_t k = 0; k < truth.outputs(); ++k) {
    const double square = std::pow(outputs[row * truth.outputs() + k] - truth.target(row, k), 2);
    const double scaled = weights_[k] * square;
    sum += {metric_ == Metric::mae ? std::sqrt(scaled) : scaled, square, scaled};
  }
  return sum * (1 / static_cast<double>(truth.outputs()));
}

std::vector<Score> Criterion::scores(const Truth& truth, std::span<const double> outputs) const {
  std::vector<Score> scores(outputs.size() / truth.outputs(), {NAN, NAN, NAN});
  if (!std::ranges::all_of(outputs, [](double value) { return std::isfinite(value); }))
    return scores;
  for (size_t row = 0; row < scores.size(); ++row)
    scores[row] =
        classifies_ ? class_score(truth, outputs, row) : regression_score(truth, outputs, row);
  if (metric_ != Metric::auc) return scores;
  for (size_t row = 0; const double share : misranked_shares(truth, outputs)) {
    // Rows of one class alone have no ranking to get wrong.
    if (!std::isnan(share)) scores[row].loss += weights_[truth.class_of(row)] * share;
    ++row;
  }
  return scores;
}

std::vector<double> Criterion::best_guess(std::vector<double> means) const {
  if (!classifies_ || !is_weighted_) return means;
  const double total = std::inner_product(means.begin(), means.end(), weights_.begin(), 0.0);
  for (size_t k = 0; k < means.size(); ++k) means[k] *= weights_[k] / total;
  return means;
}

}  // namespace mlpsweep
