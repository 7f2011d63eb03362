#include "mlpsweep/store/overview.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mlpsweep/store/merge.hpp"

namespace mlpsweep {

Overview read_overview(const std::string& path) {
  std::vector<Reader> files = open_results(path);
  if (files.size() == 1) {
    std::vector<Summary> stored = files.front().summary();
    if (std::ranges::any_of(stored, &Summary::is_ranked))
      return {files.front().catalog(), std::move(stored), files.front().answer()};
  }
  Merge all(std::move(files));
  return {all.catalog(), all.summary(), all.answer()};
}

size_t best_config(const Overview& overview) {
  const std::vector<Summary>& rows = overview.summary;
  const auto is_winner = [](const Summary& row) { return row.rank == 1 && !row.is_broken(); };
  const auto winners = std::ranges::count_if(rows, is_winner);
  if (winners == 0)
    throw InputError("the file holds no config of `run` that trained without diverging");
  if (winners > 1) {
    throw InputError(fmt::format(
        "the file's configs ran on {} tables, splits or tolerances, so none is the best of all",
        winners));
  }
  const auto best = std::ranges::find_if(rows, is_winner);
  return static_cast<size_t>(best - rows.begin());
}

// The last launch stored how many units it left. That misses shards that were never merged in, and
// launches of version 0.1, which did not store it. Those are found by counting the runs.
std::int64_t units_missing(const Overview& overview) {
  const std::vector<Launch>& launches = overview.catalog.launches;
  std::int64_t runs = 0;
  for (const Summary& row : overview.summary) runs += row.runs;
  std::int64_t missing = 0;
  for (const Launch& launch : launches) {
    const std::int64_t planned =
        launch.units_left < 0 ? launch.units_planned : launch.units_in_all_shards;
    missing = std::max(missing, planned - runs);
  }
  const auto last = std::ranges::max_element(launches, {}, [](const Launch& launch) {
    return std::tuple{launch.ended, launch.started, -launch.units_left};
  });
  return last == launches.end() ? missing : std::max(missing, last->units_left);
}

}  // namespace mlpsweep
