#include "growth.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "mlpsweep/base/text.hpp"
#include "mlpsweep/encode/split.hpp"
#include "mlpsweep/sweep/estimate.hpp"

namespace mlpsweep {
namespace {

// The next of ..., 0.1, 0.3, 1, 3, ... that is at least twice or at most half the value.
double next_rate(double rate, bool up) {
  const double half_decades = 2 * std::log10(up ? 2 * rate : rate / 2);
  const double step = up ? std::ceil(half_decades) : std::floor(half_decades);
  const double decade = std::floor(step / 2);
  return *parse_whole<double>(fmt::format("{}e{}", step == 2 * decade ? 1 : 3, decade));
}

struct Axis {
  std::string_view name;
  double least;
  double most;
  bool ends_at_least;            // Below it there is nothing to find.
  double (*get)(const Config&);  // NaN where the config cannot move along it.
  void (*step)(Config&, bool up);
};

constexpr auto axes = std::to_array<Axis>({
    {"hidden", 1, 512, true,
     [](const Config& c) { return c.widths.empty() ? 1.0 * c.hidden : NAN; },
     [](Config& c, bool up) { c.hidden = up ? 2 * c.hidden : c.hidden / c.copies / 2 * c.copies; }},
    {"rate", 1e-5, 100, false, [](const Config& c) { return c.rate; },
     [](Config& c, bool up) { c.rate = next_rate(c.rate, up); }},
    {"decay", 1e-8, 100, true, [](const Config& c) { return c.decay; },
     [](Config& c, bool up) {
       c.decay = c.decay == 0 ? 0 : next_rate(next_rate(c.decay, up), up);
     }},
});

bool are_alike(const Config& a, const Config& b) {
  return a.trainer == b.trainer && (a.layers == 0) == (b.layers == 0) &&
         a.keep_columns == b.keep_columns;
}

}  // namespace

std::vector<Neighbour> neighbours_beyond(std::span<const Config> configs, const Entrants& entrants,
                                         const Config& winner) {
  std::vector<Neighbour> neighbours;
  for (const Axis& axis : axes) {
    std::set<double> tried;
    for (const std::int32_t place : entrants) {
      const Config& config = configs[static_cast<size_t>(place)];
      if (are_alike(config, winner) && !std::isnan(axis.get(config)))
        tried.insert(axis.get(config));
    }
    if (tried.size() < 2) continue;
    const bool up = axis.get(winner) == *tried.rbegin();
    if (!up && axis.get(winner) != *tried.begin()) continue;
    Config next = winner;
    axis.step(next, up);
    const bool is_inside = up ? axis.get(next) <= axis.most : axis.get(next) >= axis.least;
    if (is_inside || up || !axis.ends_at_least) neighbours.push_back({axis.name, next, !is_inside});
  }
  return neighbours;
}

double seconds_on_all_folds(const Config& config, const Workload& workload) {
  return estimate(config, workload).epoch_seconds * config.epochs *
         std::max(1, SplitPlan::parse(config.split).folds);
}

}  // namespace mlpsweep
