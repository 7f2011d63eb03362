#include "mlpsweep/farm/forecast.hpp"

#include <algorithm>

#include "mlpsweep/sweep/estimate.hpp"
#include "mlpsweep/sweep/prepared_rows.hpp"

namespace mlpsweep {

std::vector<UnitCost> unit_costs(const Workload& workload, std::span<const double> seen_seconds,
                                 double slowness) {
  constexpr double seconds_per_unit = 5e-6;
  std::vector<UnitCost> costs;
  for (const Config& config : workload.configs) {
    const Estimate size = estimate(config, workload);
    costs.push_back({.size = slowness * (seconds_per_unit + size.epoch_seconds * config.epochs),
                     .setup_seconds = size.setup_seconds,
                     .fixed_length = size.fixed_length,
                     .seen_seconds = seen_seconds.empty() ? NAN : seen_seconds[costs.size()],
                     .family = rows_key(config, workload.source_of(config), {}),
                     .by_seed = size.shares_by_seed});
  }
  return costs;
}

Forecast::Forecast(std::vector<UnitCost> costs, std::span<const Unit> units)
    : costs_(std::move(costs)), tallies_(costs_.size()), units_left_(units.size()) {
  for (const Unit& unit : units) ++tallies_[static_cast<size_t>(unit.config)].left;
  for (size_t config = 0; config < costs_.size(); ++config) {
    unknown_size_left_ += static_cast<double>(tallies_[config].left) * costs_[config].size;
    if (!std::isnan(costs_[config].seen_seconds)) observe(config, costs_[config].seen_seconds);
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
    unknown_size_left_ -= left * costs_[config].size;
    seen_size_ += costs_[config].size;
  }
  const double change = (seconds - tally.mean) / ++tally.count;
  tally.mean += change;
  known_seconds_left_ += left * change;
  seen_seconds_ += change;
}

double Forecast::seconds(const Unit& unit) const {
  const Tally& tally = tallies_[static_cast<size_t>(unit.config)];
  if (tally.count > 0) return tally.mean;
  // The ratio mostly reflects other units' overheads and early stops, so it is not applied to a
  // unit whose length is fixed.
  return cost(unit).size * (cost(unit).fixed_length ? 1 : ratio());
}

bool Forecast::is_firm(const Unit& unit) const {
  return tallies_[static_cast<size_t>(unit.config)].count > 0 || cost(unit).fixed_length;
}

double Forecast::seconds_left() const {
  return std::max(0.0, known_seconds_left_ + ratio() * unknown_size_left_);
}

}  // namespace mlpsweep
