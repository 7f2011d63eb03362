#include "mlpsweep/select/race.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "mlpsweep/select/summary.hpp"

namespace mlpsweep {
namespace {

constexpr size_t most_leaders = 5;
constexpr double hopeless_errors = 3;  // Standard errors behind the leader.

const Config& at(std::span<const Config> configs, std::int32_t place) {
  return configs[static_cast<size_t>(place)];
}

bool is_hopeless(const std::vector<Score>& own, const std::vector<Score>& leader) {
  Moments gap;
  for (size_t block = 0; block < own.size(); ++block) gap.add(own[block].loss - leader[block].loss);
  return gap.mean() > hopeless_errors * gap.sd() / std::sqrt(static_cast<double>(own.size()));
}

// Nadeau and Bengio (2003): training sets overlap, so more folds cannot shrink the variance to 0.
// The gap must also be within the winner's own error, or an erratic net would pass for its equal.
bool is_within_one_error(const Scoreboard& board, std::int32_t config, std::int32_t winner) {
  Moments gap;
  Moments best;
  for (const Fold& fold : board.folds()) {
    const double least = board.mean_on(winner, fold).loss;
    gap.add(board.mean_on(config, fold).loss - least);
    best.add(least);
  }
  const auto tested = static_cast<double>(board.folds().front().rows.size());
  const double overlap = tested / (static_cast<double>(board.table().rows) - tested);
  return gap.mean() <= std::sqrt(std::min(gap.variance(), best.variance()) *
                                 (1 / static_cast<double>(board.folds().size()) + overlap));
}

// The next of ..., 0.1, 0.3, 1, 3, ... that is at least twice or at most half the value.
double next_rate(double rate, bool up) {
  const double half_decades = 2 * std::log10(up ? 2 * rate : rate / 2);
  const double step = up ? std::ceil(half_decades) : std::floor(half_decades);
  const double decade = std::floor(step / 2);
  return std::stod(fmt::format("{}e{}", step == 2 * decade ? 1 : 3, decade));
}

struct Axis {
  std::string_view name;
  double least;
  double most;
  bool ends_at_least;  // Below it there is nothing to find.
  double (*get)(const Config&);
  void (*step)(Config&, bool up);
};

constexpr auto axes = std::to_array<Axis>({
    {"hidden", 1, 512, true, [](const Config& c) { return 1.0 * c.hidden; },
     [](Config& c, bool up) { c.hidden = up ? 2 * c.hidden : c.hidden / c.copies / 2 * c.copies; }},
    {"rate", 1e-5, 100, false, [](const Config& c) { return c.rate; },
     [](Config& c, bool up) { c.rate = next_rate(c.rate, up); }},
    {"decay", 1e-5, 1, true, [](const Config& c) { return c.decay; },
     [](Config& c, bool up) {
       c.decay = c.decay == 0 ? 0 : next_rate(next_rate(c.decay, up), up);
     }},
});

}  // namespace

Entrants ranked(const Scoreboard& board, const Entrants& entrants, size_t folds) {
  std::multimap<double, std::int32_t> by_loss;
  for (const std::int32_t config : entrants) {
    if (const double loss = board.mean(config, folds).loss; std::isfinite(loss))
      by_loss.emplace(loss, config);
  }
  Entrants order;
  for (const auto& [loss, config] : by_loss) order.push_back(config);
  return order;
}

Entrants promising(const Scoreboard& board, std::span<const Config> configs,
                   const Entrants& entrants, size_t folds) {
  const Entrants order = ranked(board, entrants, folds);
  if (order.empty()) return {};
  const std::vector<Score> leader = board.block_sums(order.front(), folds);
  Entrants kept;
  std::int32_t least_width = INT32_MAX;
  for (const std::int32_t config : order) {
    const bool has_a_place = kept.size() < most_leaders || at(configs, config).hidden < least_width;
    if (!has_a_place || is_hopeless(board.block_sums(config, folds), leader)) continue;
    kept.push_back(config);
    least_width = std::min(least_width, at(configs, config).hidden);
  }
  return kept;
}

std::int32_t smallest_as_good(const Scoreboard& board, std::span<const Config> configs,
                              const Entrants& finalists) {
  const auto size = [&](std::int32_t config) {
    return at(configs, config).architecture().weight_count();
  };
  std::int32_t smallest = finalists.front();
  for (const std::int32_t config : finalists) {
    if (size(config) < size(smallest) && is_within_one_error(board, config, finalists.front()))
      smallest = config;
  }
  return smallest;
}

Edges find_edges(std::span<const Config> configs, const Entrants& entrants, const Config& winner) {
  Edges edges;
  for (const Axis& axis : axes) {
    std::set<double> tried;
    for (const std::int32_t place : entrants) {
      const Config& config = at(configs, place);
      if (config.trainer == winner.trainer && (config.layers == 0) == (winner.layers == 0) &&
          !std::isnan(axis.get(config)))
        tried.insert(axis.get(config));
    }
    if (tried.size() < 2 ||
        (axis.get(winner) != *tried.begin() && axis.get(winner) != *tried.rbegin()))
      continue;
    const bool up = axis.get(winner) == *tried.rbegin();
    Config next = winner;
    axis.step(next, up);
    if (up ? axis.get(next) <= axis.most : axis.get(next) >= axis.least) {
      edges.beyond.push_back(next);
    } else if (up || !axis.ends_at_least) {
      edges.at_bound += fmt::format("{}{}", edges.at_bound.empty() ? "" : ", ", axis.name);
    }
  }
  return edges;
}

}  // namespace mlpsweep
