#include "mlpsweep/study/tune.hpp"

#include <algorithm>
#include <set>

#include "mlpsweep/select/verdict.hpp"
#include "mlpsweep/sweep/run_unit.hpp"
#include "tune_grid.hpp"

namespace mlpsweep {
namespace {

constexpr size_t rows_to_judge_by = 1000;  // One fold is enough for a first look if it has these.

// Configs that compete with each other: the nets, the linear models, or the rule's net alone.
struct Race {
  Entrants entrants;
  Entrants finalists;  // They have run every fold.
};

class Search {
 public:
  Search(Study& study, Sweep& sweep)
      : study_(study),
        job_(sweep.job),
        configs_(sweep.job.configs),
        source_(sweep.job.sources.front()),
        board_(sweep),
        folds_(board_.folds().size()),
        first_folds_(std::min<size_t>(
            folds_, board_.folds().front().rows.size() < rows_to_judge_by ? 2 : 1)) {
    const Config like = configs_.front();
    for (const Config& config : std::vector(configs_)) enter(config, nets_);
    for (const Config& config : linear_configs(like, source_)) enter(config, linear_);
    enter(rule_config(like, source_), rule_);
  }

  // False if the study stopped.
  bool run() {
    while (!wanted_.empty()) {
      if (!run_round()) return false;
      for (Race* race : {&nets_, &linear_, &rule_}) promote(*race);
      if (!run_round()) return false;
      for (Race* race : {&nets_, &linear_}) widen(*race);
    }
    const Entrants nets = ranked(board_, nets_.finalists, folds_);
    if (nets.empty())
      throw InputError(
          "every net failed or diverged; is the table too small, or the rate too large?");
    want(nets.front(), folds_, winner_seeds());
    return run_round();
  }

  Answer answer() const {
    const Finalists finalists{ranked(board_, nets_.finalists, folds_),
                              ranked(board_, linear_.finalists, folds_),
                              ranked(board_, rule_.finalists, folds_), winner_seeds()};
    Answer answer{judge(board_, configs_, finalists),
                  out_of_fold_arrays(board_, finalists.nets.front())};
    Selection& selection = answer.selection;
    const Config& winner = config(finalists.nets.front());
    selection.data = source_.dataset.path;
    selection.flags = flags_of(winner, source_);
    selection.smallest_flags =
        flags_of(*std::ranges::find(configs_, selection.smallest_config_id, &Config::id), source_);
    selection.rule_hidden = config(rule_.entrants.front()).hidden;
    selection.rule_rate = config(rule_.entrants.front()).effective_rate;
    selection.at_bound = find_edges(configs_, nets_.entrants, winner).at_bound;
    selection.configs = static_cast<std::int32_t>(configs_.size());
    selection.units = std::ssize(asked_);
    selection.rounds = rounds_;
    return answer;
  }

 private:
  const Config& config(std::int32_t place) const { return configs_[static_cast<size_t>(place)]; }

  // More seeds for the winner tell seed noise from split noise.
  std::int32_t winner_seeds() const { return std::max(2, board_.seeds()); }

  void enter(const Config& entrant, Race& race) {
    const auto place = static_cast<std::int32_t>(
        std::ranges::find(configs_, entrant.id, &Config::id) - configs_.begin());
    if (place == std::ssize(configs_)) configs_.push_back(entrant);
    race.entrants.push_back(place);
    want(place, first_folds_, board_.seeds());
  }

  void promote(Race& race) {
    for (const std::int32_t place : promising(board_, configs_, race.entrants, first_folds_)) {
      if (std::ranges::count(race.finalists, place) > 0) continue;
      race.finalists.push_back(place);
      want(place, folds_, board_.seeds());
    }
  }

  void widen(Race& race) {
    const Entrants order = ranked(board_, race.finalists, folds_);
    if (order.empty()) return;
    for (const Config& next : find_edges(configs_, race.entrants, config(order.front())).beyond)
      enter(resolve(next, source_), race);
  }

  void want(std::int32_t place, size_t folds, std::int32_t seeds) {
    for (const Fold& fold : board_.folds().first(folds)) {
      for (Unit unit{place, fold.split, fold.fold, 0}; unit.seed < seeds; ++unit.seed) {
        if (asked_.insert(unit).second) wanted_.push_back(unit);
      }
    }
  }

  bool run_round() {
    if (wanted_.empty()) return true;
    ++rounds_;
    std::ranges::sort(wanted_);
    return study_.run(job_, std::exchange(wanted_, {}),
                      [&](const Result& result) { board_.add(result); });
  }

  Study& study_;
  const Job& job_;
  std::vector<Config>& configs_;
  const Source& source_;
  Scoreboard board_;
  size_t folds_;
  size_t first_folds_;
  Race nets_;
  Race linear_;
  Race rule_;
  std::set<Unit> asked_;
  std::vector<Unit> wanted_;
  std::int32_t rounds_ = 0;
};

}  // namespace

std::optional<Answer> tune(Study& study, Sweep& sweep) {
  Search search(study, sweep);
  if (!search.run()) return std::nullopt;
  Answer answer = search.answer();
  const Config& winner =
      *std::ranges::find(sweep.job.configs, answer.selection.config_id, &Config::id);
  const bool finished = study.run_here([&](const std::stop_token& interrupt) {
    answer.model =
        refit(winner, sweep.job.sources.front(), answer.selection.refit_epochs, interrupt);
  });
  return finished ? std::optional(std::move(answer)) : std::nullopt;
}

}  // namespace mlpsweep
