#include "mlpsweep/model/noise.hpp"

#include <cmath>

namespace mlpsweep {

double Noise::scale(size_t output, std::span<const double> row, double prediction) const {
  double product = 1;
  for (const NoiseStep& step : steps) {
    const double value = step.slot < 0 ? prediction : row[static_cast<size_t>(step.slot)];
    if (static_cast<size_t>(step.output) == output && value > step.threshold)
      product *= step.factor;
  }
  return product;
}

Interval Noise::interval(size_t output, std::span<const double> row, double prediction,
                         double coverage) const {
  const double size = scale(output, row, prediction);
  const double tail = (1 - coverage) / 2;
  return {prediction + size * std::min(0.0, quantile(residuals[output], tail)),
          prediction + size * std::max(0.0, quantile(residuals[output], 1 - tail))};
}

// A new value is equally likely to fall in each of the n + 1 gaps that n values leave.
double quantile(std::span<const double> sorted, double share) {
  const auto count = static_cast<double>(sorted.size());
  const double place = std::clamp(share * (count + 1) - 1, 0.0, count - 1);
  return std::lerp(sorted[static_cast<size_t>(place)],
                   sorted[static_cast<size_t>(std::ceil(place))], place - std::floor(place));
}

}  // namespace mlpsweep
