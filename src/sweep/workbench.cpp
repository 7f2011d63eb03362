#include "mlpsweep/sweep/workbench.hpp"

#include <algorithm>

#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/sweep/run_unit.hpp"

namespace mlpsweep {

PreparedRows& Workbench::rows_for(std::uint64_t key, const RowRecipe& recipe, const Source& source,
                                  const Unit& unit) {
  const auto found = std::ranges::find(held_, key, &Held::key);
  if (found != held_.end()) {
    held_.splice(held_.begin(), held_, found);
    return found->rows;
  }
  // Room is made first, so that two large sets are never held at once. Random patterns serve one
  // seed, and a worker seldom returns to it.
  const size_t most = source.dataset.is_random() ? 0 : most_spare_sets;
  auto end = held_.begin();
  for (size_t count = 0, bytes = 0; end != held_.end(); ++end) {
    bytes += end->rows.bytes();
    if (++count > most || bytes > most_spare_bytes) break;
  }
  held_.erase(end, held_.end());
  held_.push_front({key, prepare(recipe, source, unit)});
  return held_.front().rows;
}

std::optional<Result> Workbench::run(const Workload& workload, const Unit& unit,
                                     const std::stop_token& interrupt) {
  const Stopwatch stopwatch;
  const Config& config = workload.config_of(unit);
  const Source& source = workload.source_of(config);
  Result result;
  try {
    const Recipe recipe = recipe_of(config, static_cast<std::uint64_t>(unit.seed));
    PreparedRows& rows =
        rows_for(rows_key(config, recipe.rows, source, unit), recipe.rows, source, unit);
    result = run_unit(recipe, rows, workload.keep, interrupt);
  } catch (const Interrupted&) {
    return std::nullopt;
  } catch (const std::bad_alloc&) {
    result.failure = "out of memory";
  } catch (const std::exception& error) {
    result.failure = error.what();
  }
  RunRow& run = result.run;
  run.id = identify(config, unit);
  run.config = unit.config;
  run.split = unit.split;
  run.fold = unit.fold;
  run.seed = unit.seed;
  run.seconds = stopwatch.seconds();
  return result;
}

}  // namespace mlpsweep
