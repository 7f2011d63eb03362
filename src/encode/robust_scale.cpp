#include "robust_scale.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace mlpsweep {
namespace {

// Knots lie at even steps of the normal score, so that the tails get as many as the middle.
constexpr double score_step = 0.25;
constexpr int steps_each_way = 12;
constexpr double sds_beyond_range = 2;

double normal_share_below(double score) { return std::erfc(-score / std::numbers::sqrt2) / 2; }

// Tukey's lambda distribution, which is within 0.005 of the normal one for scores up to 2.5.
double normal_score(double share) {
  return 4.91 * (std::pow(share, 0.14) - std::pow(1 - share, 0.14));
}

// Holzmüller, Grinsztajn and Steinwart (2024).
double softly_clipped(double z) { return z / std::sqrt(1 + z * z / 9); }

}  // namespace

std::vector<Knot> robust_knots(std::span<const double> sorted, double mean, double sd) {
  const auto count = static_cast<double>(sorted.size());
  // The outermost knots lie beyond the range, so that a trend goes on a little way in new rows.
  std::vector<double> places{sorted.front() - sds_beyond_range * sd, sorted.front()};
  for (int step = -steps_each_way; step <= steps_each_way; ++step)
    places.push_back(sorted[static_cast<size_t>(normal_share_below(step * score_step) * count)]);
  places.insert(places.end(), {sorted.back(), sorted.back() + sds_beyond_range * sd});
  places.erase(std::unique(places.begin(), places.end()), places.end());

  std::vector<Knot> knots;
  for (const double place : places) {
    const auto [first, end] = std::equal_range(sorted.begin(), sorted.end(),
                                               std::clamp(place, sorted.front(), sorted.back()));
    const auto middle_rank =
        static_cast<double>((first - sorted.begin()) + (end - sorted.begin())) / 2;
    knots.push_back(
        {place, (normal_score(middle_rank / count) + softly_clipped((place - mean) / sd)) / 2});
  }
  return knots;
}

}  // namespace mlpsweep
