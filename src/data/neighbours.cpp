#include "neighbours.hpp"

#include <algorithm>

namespace mlpsweep::data {
namespace {

constexpr size_t most_tried_rows = 500;
constexpr size_t most_knots = 32;
constexpr double least_own_share = 0.6;  // Of rows whose nearest row is in their own group.
constexpr double least_error_ratio = 1.3;
constexpr double least_z = 3;
constexpr float label_distance = 0.25F;  // The squared distance between the ranks of a 0 and a 1.

// From 0 to 1, and 0.5 where missing. Sorting a few values and interpolating is far faster than
// sorting them all.
std::vector<float> rank_scaled(const std::vector<double>& values) {
  std::vector<double> some;
  for (size_t i = 0; i < values.size(); i += 1 + values.size() / 500) {
    if (!std::isnan(values[i])) some.push_back(values[i]);
  }
  std::ranges::sort(some);
  std::vector<double> knots;
  std::vector<double> ranks;
  for (size_t i = 0; i <= most_knots && !some.empty(); ++i) {
    const auto [first, end] =
        std::equal_range(some.begin(), some.end(), some[i * (some.size() - 1) / most_knots]);
    if (!knots.empty() && knots.back() == *first) continue;
    knots.push_back(*first);
    ranks.push_back(static_cast<double>((first - some.begin()) + (end - some.begin())) /
                    static_cast<double>(2 * some.size()));
  }
  std::vector<float> scaled(values.size(), 0.5F);
  for (size_t i = 0; i < values.size() && knots.size() > 1; ++i) {
    if (std::isnan(values[i])) continue;
    size_t below = 0;
    for (size_t step = most_knots / 2; step > 0; step /= 2)
      below += below + step + 1 < knots.size() && knots[below + step] <= values[i] ? step : 0;
    const double share = (values[i] - knots[below]) / (knots[below + 1] - knots[below]);
    scaled[i] = static_cast<float>(ranks[below] +
                                   std::clamp(share, 0.0, 1.0) * (ranks[below + 1] - ranks[below]));
  }
  return scaled;
}

std::vector<float> as_labels(const std::vector<double>& values) {
  std::vector<float> labels(values.size());
  for (size_t i = 0; i < values.size(); ++i)
    labels[i] = std::isnan(values[i]) ? -1 : static_cast<float>(values[i]);
  return labels;
}

}  // namespace

Neighbours::Neighbours(const Sample& sample)
    : sample_(sample),
      target_(sample.classes > 0 ? as_labels(sample.target) : rank_scaled(sample.target)) {
  for (const Sample::Input& input : sample.inputs)
    inputs_.push_back(input.levels > 0 ? as_labels(input.values) : rank_scaled(input.values));
}

void Neighbours::find_distances(size_t row, std::span<const size_t> withheld,
                                std::vector<float>& distances) const {
  distances.assign(target_.size(), 0);
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (std::ranges::count(withheld, sample_.inputs[i].column) > 0) continue;
    const float* values = inputs_[i].data();
    const float own = values[row];
    if (sample_.inputs[i].levels > 0) {
      for (float& distance : distances) distance += *values++ != own ? label_distance : 0.0F;
    } else {
      for (size_t j = 0; j < distances.size(); ++j)
        distances[j] += (values[j] - own) * (values[j] - own);
    }
  }
}

NeighbourErrors Neighbours::measure(const Grouping& grouping, std::span<const std::uint32_t> rows,
                                    bool needs_error) const {
  std::vector<float> distances;
  std::vector<double> losses;  // Of each row: its error from outside, less that from anywhere.
  double outside = 0;
  double anywhere = 0;
  double own = 0;       // Rows whose nearest row is in their own group.
  double adjacent = 0;  // Rows whose nearest row outside it has the next key up or down.
  const auto rank = [&](size_t row) {
    return std::ranges::lower_bound(grouping.quantities, grouping.keys[row]) -
           grouping.quantities.begin();
  };
  for (const size_t row : rows.first(std::min(rows.size(), most_tried_rows))) {
    find_distances(row, grouping.withheld, distances);
    std::array<float, 2> least{HUGE_VALF, HUGE_VALF};  // Outside the group, and inside it.
    std::array<size_t, 2> nearest{row, row};
    for (size_t j = 0; j < distances.size(); ++j) {
      const size_t side = std::abs(grouping.keys[j] - grouping.keys[row]) <= grouping.reach ? 1 : 0;
      if (distances[j] >= least[side]) continue;
      // The row itself says nothing of groups, and nor does an exact repeat of it.
      if (side == 1 && distances[j] == 0 && sample_.target[j] == sample_.target[row]) continue;
      least[side] = distances[j];
      nearest[side] = j;
    }
    const auto error = [&](size_t other) {
      const double difference = target_[other] - target_[row];
      return sample_.classes > 0 ? static_cast<double>(difference != 0) : difference * difference;
    };
    // On a grid, neighbours in several directions are equally near, apart from rounding.
    const size_t side = least[1] < 0.999F * least[0] ? 1 : 0;
    own += static_cast<double>(side);
    adjacent +=
        std::abs(rank(nearest[0]) - rank(row)) <= 1 && !std::isnan(grouping.keys[nearest[0]]) ? 1
                                                                                              : 0;
    outside += error(nearest[0]);
    anywhere += error(nearest[side]);
    losses.push_back(error(nearest[0]) - error(nearest[side]));
    const auto tried = static_cast<double>(losses.size());
    if (!needs_error && own < least_own_share * tried - 1.8 * std::sqrt(tried)) return {};
  }
  const auto tried = static_cast<double>(losses.size());
  // If similar rows have neighbouring keys, the keys are a quantity that other inputs repeat.
  const bool is_quantity = !grouping.quantities.empty() && 2 * adjacent > tried;
  const bool is_worse_outside = outside > least_error_ratio * anywhere &&
                                outside - anywhere > least_z * std::sqrt(variance(losses) * tried);
  return {outside / tried, own > least_own_share * tried && is_worse_outside && !is_quantity};
}

}  // namespace mlpsweep::data
