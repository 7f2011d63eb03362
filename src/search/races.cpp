#include "races.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "growth.hpp"

namespace mlpsweep {
namespace {

constexpr size_t rows_to_judge_by = 1000;    // One fold is enough for a first look if it has these.
constexpr double most_blended_values = 2e8;  // Outputs to be scored, over all blends.

// The mean of the folds' nets does better than the single nets that are scored, the more so on a
// small table, while linear models gain nothing from being averaged. So a linear model has to win
// by this much over the square root of the number of rows.
constexpr double linear_handicap = 1.5;

// A smooth net is worth a wider one if it at least halved the error of the last.
constexpr double least_smooth_gain = 2;
constexpr double close_enough = 1e-6;  // Of the variance: an RMSE of 0.1% of the target's spread.

// Configs that compete for a place on all folds.
struct Race {
  size_t leaders = 1;
  bool grows = false;
  Entrants entrants{};
  Entrants finalists{};
  std::set<std::string_view> at_bound{};
};

class Races {
 public:
  Races(Trials& trials, const Lineup& lineup)
      : trials_(trials),
        lineup_(lineup),
        board_(trials.board()),
        folds_(board_.folds().size()),
        first_folds_(std::min<size_t>(
            folds_, board_.folds().front().rows.size() < rows_to_judge_by ? 2 : 1)),
        nets_{lineup.leaders, lineup.nets_grow},
        growth_seconds_(lineup.growth_seconds) {}

  Standings run() {
    for (const Config& config : lineup_.nets) enter(config, nets_);
    for (const Config& config : lineup_.linear) enter(config, linear_);
    enter(lineup_.rule, rule_);
    // The likeliest winner need not wait, and gives the workers a fuller first round.
    if (!lineup_.nets_grow) advance(nets_.entrants.front(), nets_);
    trials_.run_round();
    if (has_little_noise()) try_smooth_nets();
    do {
      for (Race* race : {&nets_, &linear_, &rule_}) promote(*race);
      trials_.run_round();
      for (Race* race : {&nets_, &linear_}) grow(*race);
    } while (trials_.run_round());

    const Standings so_far = standings();
    if (lineup_.compares_seeds) trials_.want(so_far.nets.front(), first_folds_, 2);
    for (const std::int32_t config : so_far.model) {
      if (trials_.config(config).layers > 0) trials_.want(config, folds_, lineup_.final_seeds);
    }
    trials_.run_round();
    return standings();
  }

 private:
  std::int32_t enter(const Config& config, Race& race) {
    race.entrants.push_back(trials_.place_of(config));
    trials_.want(race.entrants.back(), first_folds_);
    return race.entrants.back();
  }

  void advance(std::int32_t config, Race& race) {
    if (std::ranges::count(race.finalists, config) > 0) return;
    race.finalists.push_back(config);
    trials_.want(config, folds_);
  }

  void promote(Race& race) {
    for (const std::int32_t config :
         promising(board_, trials_.workload().configs, race.entrants, first_folds_, race.leaders))
      advance(config, race);
  }

  void grow(Race& race) {
    const Entrants order = ranked(board_, race.finalists, folds_);
    if (!race.grows || order.empty()) return;
    race.at_bound.clear();
    for (const Neighbour& next : neighbours_beyond(trials_.workload().configs, race.entrants,
                                                   trials_.config(order.front()))) {
      const double seconds = seconds_on_all_folds(next.config, trials_.workload());
      if (next.is_out_of_bounds || seconds > growth_seconds_) {
        race.at_bound.insert(next.setting);
        continue;
      }
      growth_seconds_ -= seconds;
      enter(resolve(next.config, trials_.workload().sources.front()), race);
    }
  }

  // The share of the targets' variance that is left on the first folds.
  double unexplained(std::int32_t config) const {
    return mean_of(board_.scores({config}, first_folds_)).weighted_error;
  }

  // With more rows, the usual nets come closer to a function that has no noise.
  bool has_little_noise() const {
    const Entrants order = ranked(board_, nets_.entrants, first_folds_);
    const double bar = std::clamp(60 / static_cast<double>(board_.table().rows), 0.003, 0.2);
    return !order.empty() && unexplained(order.front()) < bar;
  }

  void try_smooth_nets() {
    double last = HUGE_VAL;
    for (const Config& config : lineup_.smooth) {
      const std::int32_t place = enter(config, nets_);
      trials_.run_round();
      if (!(least_smooth_gain * unexplained(place) < last)) return;
      last = unexplained(place);
      if (last < close_enough) return;
    }
  }

  Standings standings() const {
    Standings standings{.nets = ranked(board_, nets_.finalists, folds_),
                        .linear = ranked(board_, linear_.finalists, folds_),
                        .rule = ranked(board_, rule_.finalists, folds_),
                        .at_bound = fmt::to_string(fmt::join(nets_.at_bound, ", "))};
    if (standings.nets.empty())
      throw InputError(
          "every net failed or diverged; is the table too small, or the rate too large?");
    const auto rows = static_cast<double>(board_.rows().size());
    const double values = rows * static_cast<double>(board_.truth().outputs());
    const auto affordable = static_cast<size_t>(std::log2(1 + most_blended_values / values));
    standings.candidates = blends_of(standings.nets, std::min(lineup_.pool, affordable));
    for (const std::int32_t config : lineup_.linear_competes ? standings.linear : Entrants{})
      standings.candidates.push_back({{config}, 1 + linear_handicap / std::sqrt(rows)});
    standings.model = best_of(board_, standings.candidates).blend;
    return standings;
  }

  Trials& trials_;
  const Lineup& lineup_;
  const Scoreboard& board_;
  size_t folds_;
  size_t first_folds_;
  Race nets_;
  Race linear_{.leaders = 1, .grows = true};
  Race rule_;
  double growth_seconds_;
};

}  // namespace

Standings run_races(Trials& trials, const Lineup& lineup) { return Races(trials, lineup).run(); }

}  // namespace mlpsweep
