#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "mlpsweep/search/lineup.hpp"
#include "mlpsweep/select/scoreboard.hpp"
#include "mlpsweep/sweep/runner.hpp"

namespace mlpsweep {

// The runner was stopped with units left.
struct SearchStopped : std::exception {};

// A search's books: its configs, the units that it has asked for, and their scores and nets.
class Trials {
 public:
  Trials(Runner& runner, const Tuning& tuning);

  const Workload& workload() const { return workload_; }
  const Config& config(std::int32_t place) const {
    return workload_.configs[static_cast<size_t>(place)];
  }
  const Scoreboard& board() const { return board_; }
  const std::set<Unit>& units() const { return asked_; }
  std::int32_t rounds() const { return rounds_; }

  std::int32_t place_of(const Config& config);  // Adds the config if it is new.

  // Asks for the config on the first `folds` folds, with at least `seeds` seeds on each.
  void want(std::int32_t config, size_t folds, std::int32_t seeds = 1);

  // Runs what was asked for since the last round; false if that is nothing. Throws SearchStopped.
  bool run_round();

  // For each fold, the blend's nets, with weights that sum to 1. Nets that were not kept, or whose
  // scores came from a file, are trained again. Throws SearchStopped.
  std::vector<std::vector<Member>> take_members(const Blend& blend);

 private:
  void run(std::vector<Unit> units, KeepNets nets);
  double net_bytes(std::span<const Unit> units) const;

  Runner& runner_;
  Workload workload_;
  Scoreboard board_;
  std::int32_t least_seeds_;
  std::unordered_map<std::int64_t, std::int32_t> places_;
  std::set<Unit> asked_;
  std::vector<Unit> wanted_;
  std::map<Unit, std::vector<Member>> nets_;
  double room_for_nets_;
  std::int32_t rounds_ = 0;
};

}  // namespace mlpsweep
