#include <fmt/format.h>

#include <algorithm>

#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/encode/split.hpp"
#include "mlpsweep/sweep/grid.hpp"

namespace mlpsweep {
namespace {

// The shuffles from `first_split` up to `end_split`, which all have the same numbers of folds and
// seeds. A unit's split is -1 if its rows are not shuffled, and its fold is -1 if there are no
// folds.
struct UnitBlock {
  std::int32_t first_split = 0;
  std::int32_t end_split = 0;
  std::int32_t folds = 0;
  std::int32_t seeds = 0;
};

// Each shuffle gets the most seeds that any of the config's sections gives it.
std::vector<UnitBlock> unit_blocks(const Sweep& sweep, const Config& config) {
  std::vector<Repeats> asked;
  for (auto [one, end] = sweep.repeats.equal_range(config.id); one != end; ++one)
    asked.push_back(one->second);
  if (asked.empty()) asked.push_back({sweep.launch.splits, sweep.launch.seeds});
  std::ranges::sort(asked, std::greater{}, &Repeats::seeds);

  const SplitPlan plan = SplitPlan::parse(config.split);
  if (!plan.is_shuffled()) return {{-1, 0, plan.folds, asked.front().seeds}};
  std::vector<UnitBlock> blocks;
  for (const auto [splits, seeds] : asked) {
    const std::int32_t first = blocks.empty() ? 0 : blocks.back().end_split;
    if (splits > first) blocks.push_back({first, splits, plan.folds, seeds});
  }
  return blocks;
}

void check_unit_count(double count, double own) {
  if (count > most_units) {
    throw InputError(fmt::format("the grid has {:.3g} units; the limit is {}, to fit in memory",
                                 count, with_commas(most_units)));
  }
  if (own * bytes_per_listed_unit > memory_limit()) {
    throw InputError(
        fmt::format("{} units need {} of memory on rank 0, and there is {}; use --shard",
                    with_commas(std::llround(own)), bytes_text(own * bytes_per_listed_unit),
                    bytes_text(memory_limit())));
  }
}

}  // namespace

double count_units(const Sweep& sweep) {
  double count = 0;
  for (const Config& config : sweep.workload.configs) {
    for (const auto [first_split, end_split, folds, seeds] : unit_blocks(sweep, config))
      count += 1.0 * (end_split - first_split) * std::max(1, folds) * seeds;
  }
  return count;
}

std::vector<Unit> list_units(const Sweep& sweep) {
  const Shard& shard = sweep.shard;
  const double count = count_units(sweep);
  const double own = count / static_cast<double>(shard.count);
  check_unit_count(count, own);

  std::vector<Unit> units;
  units.reserve(static_cast<size_t>(own));
  for (Unit unit; const Config& config : sweep.workload.configs) {
    for (const auto [first_split, end_split, folds, seeds] : unit_blocks(sweep, config)) {
      for (unit.split = first_split; unit.split < end_split; ++unit.split) {
        for (unit.fold = folds == 0 ? -1 : 0; unit.fold < folds; ++unit.fold) {
          for (unit.seed = 0; unit.seed < seeds; ++unit.seed) {
            if (shard.count == 1 || identify(config, unit) % shard.count == shard.index)
              units.push_back(unit);
          }
        }
      }
    }
    ++unit.config;
  }
  return units;
}

}  // namespace mlpsweep
