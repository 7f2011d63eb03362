#include "mlpsweep/select/interval.hpp"

#include <algorithm>
#include <boost/math/distributions/gamma.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace mlpsweep {
namespace {

constexpr double normal_quantile = 1.959963984540054;  // For 97.5%.

// Where errors have a long tail, a sample usually lacks the largest ones. This many times its own
// largest is enough for log-normal noise.
constexpr double unseen_error_factor = 3;

struct RatioEstimate {
  double mean;
  double standard_error;
  double count;
  double kurtosis;
};

RatioEstimate estimate_ratio(std::span<const BlockError> blocks) {
  BlockError total;
  for (const auto& [rows, error] : blocks) total = {total.rows + rows, total.error + error};
  const double mean = total.error / total.rows;
  const auto count = static_cast<double>(blocks.size());
  double squares = 0;
  double fourths = 0;
  for (const auto& [rows, error] : blocks) {
    const double square = std::pow((error - mean * rows) / total.error, 2);
    squares += square;
    fourths += square * square;
  }
  if (!(squares > 0)) return {mean, 0, count, 1};
  return {mean, mean * std::sqrt(squares * count / (count - 1)), count,
          count * fourths / (squares * squares)};
}

double student_quantile(double freedom) {
  return quantile(boost::math::students_t(freedom), 0.975);
}

}  // namespace

Interval wilson_interval(double share, double count) {
  const double pull = normal_quantile * normal_quantile / count;
  const double half = std::sqrt(pull * share * (1 - share) + pull * pull / 4);
  return {std::max(0.0, (share + pull / 2 - half) / (1 + pull)),
          std::min(1.0, (share + pull / 2 + half) / (1 + pull))};
}

Interval share_interval(std::span<const BlockError> blocks) {
  const RatioEstimate ratio = estimate_ratio(blocks);
  const double half = student_quantile(ratio.count - 1) * ratio.standard_error;
  return {std::max(0.0, ratio.mean - half), std::min(1.0, ratio.mean + half)};
}

Interval square_interval(std::span<const BlockError> blocks) {
  const RatioEstimate ratio = estimate_ratio(blocks);
  if (ratio.standard_error == 0) return {ratio.mean, ratio.mean};
  const double freedom =
      std::min(ratio.count - 1, 2 * ratio.count / std::max(1.0, ratio.kurtosis - 1));
  const double factor = std::exp(student_quantile(freedom) * ratio.standard_error / ratio.mean);
  return {ratio.mean / factor, ratio.mean * factor};
}

double gamma_bound(std::span<const BlockError> blocks, double unseen_error) {
  const RatioEstimate ratio = estimate_ratio(blocks);
  double rows = 0;
  for (const BlockError& block : blocks) rows += block.rows;
  const double mean = ratio.mean + unseen_error / rows;
  const double spread = std::hypot(ratio.standard_error, unseen_error / rows);
  if (!(spread > 0) || !std::isfinite(mean)) return mean;
  const double shape = std::pow(mean / spread, 2);
  return quantile(boost::math::gamma_distribution(shape), 0.975) * mean / shape;
}

Interval mean_error_interval(std::span<const BlockError> blocks, bool classifies, double rows) {
  if (!classifies) {
    Interval interval = square_interval(blocks);
    const BlockError worst = std::ranges::max(blocks, {}, &BlockError::error);
    interval.high = std::max(interval.high, gamma_bound(blocks, unseen_error_factor * worst.error));
    return interval;
  }
  return share_interval(blocks).joined(wilson_interval(estimate_ratio(blocks).mean, rows));
}

}  // namespace mlpsweep
