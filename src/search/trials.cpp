#include "trials.hpp"

#include <algorithm>
#include <utility>

namespace mlpsweep {
namespace {

// Nets are kept as they come, in case they win, until they fill this. Later winners train twice.
constexpr double most_net_bytes = 100e6;
constexpr double bytes_per_feature = 600;

Scoreboard board_for(const Tuning& tuning) {
  const Table& table = tuning.sweep.workload.sources.front().table;
  const Config& any = tuning.lineup.rule;
  return {table, folds_of(table, any, tuning.sweep.launch.splits), tuning.lineup.metric,
          any.class_weights == ClassWeights::balanced};
}

}  // namespace

Trials::Trials(Runner& runner, const Tuning& tuning)
    : runner_(runner),
      workload_{.sources = tuning.sweep.workload.sources, .keep = tuning.sweep.workload.keep},
      board_(board_for(tuning)),
      least_seeds_(tuning.sweep.launch.seeds),
      room_for_nets_(most_net_bytes) {}

std::int32_t Trials::place_of(const Config& config) {
  const auto [found, is_new] = places_.try_emplace(config.id, workload_.configs.size());
  if (is_new) workload_.configs.push_back(config);
  return found->second;
}

// No two of a config's units have the same seed, since nets that start alike gain less from being
// averaged.
void Trials::want(std::int32_t config, size_t folds, std::int32_t seeds) {
  const auto all_folds = static_cast<std::int32_t>(board_.folds().size());
  for (std::int32_t place = 0; const Fold& fold : board_.folds().first(folds)) {
    for (std::int32_t repeat = 0; repeat < std::max(seeds, least_seeds_); ++repeat) {
      const Unit unit{config, fold.split, fold.fold, place + repeat * all_folds};
      if (asked_.insert(unit).second) wanted_.push_back(unit);
    }
    ++place;
  }
}

bool Trials::run_round() {
  if (wanted_.empty()) return false;
  ++rounds_;
  const double bytes = net_bytes(wanted_);
  const bool has_room = bytes < room_for_nets_;
  if (has_room) room_for_nets_ -= bytes;
  run(std::exchange(wanted_, {}), has_room ? KeepNets::if_trained : KeepNets::none);
  return true;
}

void Trials::run(std::vector<Unit> units, KeepNets nets) {
  std::ranges::sort(units);
  workload_.keep.nets = nets;
  const auto observe = [&](const Result& result) {
    board_.add(result);
    if (!result.members.empty()) nets_[result.run.unit()] = result.members;
  };
  if (!runner_.run(workload_, std::move(units), observe)) throw SearchStopped();
}

// A unit may give two nets, and a projected net is kept with all the table's inputs.
double Trials::net_bytes(std::span<const Unit> units) const {
  double bytes = 0;
  for (const Unit& unit : units) {
    const Architecture net = config(unit.config).architecture();
    bytes += 2 * (static_cast<double>(sizeof(double) * net.weight_count()) +
                  bytes_per_feature * static_cast<double>(net.inputs));
  }
  return bytes;
}

std::vector<std::vector<Member>> Trials::take_members(const Blend& blend) {
  const auto each_unit = [&](auto&& visit) {
    for (size_t fold = 0; fold < board_.folds().size(); ++fold) {
      for (const std::int32_t config : blend) {
        const auto& seeds = board_.outputs_by_seed(config, fold);
        for (const auto& [seed, outputs] : seeds) {
          visit(Unit{config, board_.folds()[fold].split, board_.folds()[fold].fold, seed}, fold,
                1 / static_cast<double>(blend.size() * seeds.size()));
        }
      }
    }
  };
  std::vector<Unit> missing;
  each_unit([&](const Unit& unit, size_t, double) {
    if (!nets_.contains(unit)) missing.push_back(unit);
  });
  if (!missing.empty()) run(std::move(missing), KeepNets::always);

  std::vector<std::vector<Member>> members(board_.folds().size());
  each_unit([&](const Unit& unit, size_t fold, double share) {
    if (nets_[unit].empty()) throw std::runtime_error("a net of the model failed to train again");
    for (Member& member : nets_[unit]) {
      member.weight *= share;
      members[fold].push_back(std::move(member));
    }
  });
  nets_.clear();
  return members;
}

}  // namespace mlpsweep
