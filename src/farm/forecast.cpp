#include "mlpsweep/farm/forecast.hpp"

#include <algorithm>

#include "mlpsweep/sweep/estimate.hpp"
#include "mlpsweep/sweep/problem.hpp"

namespace mlpsweep {

std::vector<Weight> weigh(const Job& job, std::span<const double> seen_seconds, double slowness) {
  constexpr double seconds_per_unit = 5e-6;
  std::vector<Weight> weights;
  for (const Config& config : job.configs) {
    const Estimate size = estimate(config, job);
    weights.push_back({.size = slowness * (seconds_per_unit + size.epoch_seconds * config.epochs),
                       .setup_seconds = size.setup_seconds,
                       .fixed_length = size.fixed_length,
                       .seen_seconds = seen_seconds.empty() ? NAN : seen_seconds[weights.size()],
                       .family = problem_key(config, job.source_of(config), {}),
                       .by_seed = size.shares_by_seed});
  }
  return weights;
}

Forecast::Forecast(std::vector<Weight> weights, std::span<const Unit> units)
    : weights_(std::move(weights)), tallies_(weights_.size()), units_left_(units.size()) {
  for (const Unit& unit : units) ++tallies_[static_cast<size_t>(unit.config)].left;
  for (size_t config = 0; config < weights_.size(); ++config) {
    unknown_size_left_ += static_cast<double>(tallies_[config].left) * weights_[config].size;
    if (!std::isnan(weights_[config].seen_seconds)) observe(config, weights_[config].seen_seconds);
  }
}

void Forecast::record(const Unit& unit, double seconds) {
  const auto config = static_cast<size_t>(unit.config);
  observe(config, seconds);
  --tallies_[config].left;
  --units_left_;
  known_seconds_left_ -= tallies_[config].mean;
}

void Forecast::observe(size_t config, double seconds) {
  Tally& tally = tallies_[config];
  const auto left = static_cast<double>(tally.left);
  if (tally.count == 0) {
    unknown_size_left_ -= left * weights_[config].size;
    seen_size_ += weights_[config].size;
  }
  const double change = (seconds - tally.mean) / ++tally.count;
  tally.mean += change;
  known_seconds_left_ += left * change;
  seen_seconds_ += change;
}

double Forecast::seconds(const Unit& unit) const {
  const Tally& tally = tallies_[static_cast<size_t>(unit.config)];
  if (tally.count > 0) return tally.mean;
  // Others' overheads and early stops say little of a unit whose length is fixed.
  return weight(unit).size * (weight(unit).fixed_length ? 1 : ratio());
}

bool Forecast::is_firm(const Unit& unit) const {
  return tallies_[static_cast<size_t>(unit.config)].count > 0 || weight(unit).fixed_length;
}

double Forecast::seconds_left() const {
  return std::max(0.0, known_seconds_left_ + ratio() * unknown_size_left_);
}

}  // namespace mlpsweep
