#include "mlpsweep/study/replay.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "mlpsweep/kernels/cpu.hpp"
#include "mlpsweep/store/reader.hpp"

namespace mlpsweep {

Source reload_source(const Dataset& dataset, const std::string& moved_data) {
  const std::string& path = moved_data.empty() ? dataset.path : moved_data;
  if (!dataset.is_random() && !std::filesystem::exists(path)) {
    throw InputError(fmt::format("{}: no such file; say where the data is now with --data", path));
  }
  Source source = load_source(path, dataset, static_cast<size_t>(dataset.rows), {&dataset, 1});
  if (source.dataset.digest != dataset.digest) {
    throw InputError(fmt::format(
        "{} is not the data that the unit ran on, or has changed since; give that with --data",
        path));
  }
  return source;
}

namespace {

// The launch's kernels begin with its instruction set. Empty if this CPU lacks that.
std::string simd_of(const Launch& launch) {
  const std::string name = launch.kernels.substr(0, launch.kernels.find_first_of(", "));
  return std::ranges::count(simd_targets(), name) > 0 ? name : "";
}

std::optional<RunRow> find_in(Reader& file, std::int64_t id) {
  for (size_t row = 0; row < file.size(); ++row) {
    if (const RunRow run = file.run(row); run.id == id) return run;
  }
  return std::nullopt;
}

}  // namespace

Replay find_replay(const std::string& results, std::int64_t id, const std::string& moved_data) {
  for (Reader& file : open_results(results)) {
    const std::optional<RunRow> run = find_in(file, id);
    if (!run) continue;
    const Catalog& catalog = file.catalog();
    Config config = catalog.configs[static_cast<size_t>(run->config)];
    Source source =
        reload_source(catalog.datasets[static_cast<size_t>(config.dataset)], moved_data);
    if (identify(config, source.table.digest) != config.id) {
      throw InputError(fmt::format(
          "{}: this results file is damaged (a config does not match its id)", file.path()));
    }
    config.dataset = 0;
    return {
        .sweep = {.workload = {{std::move(source)}, {config}, {Trace::full}},
                  .launch = {.simd = simd_of(catalog.launches[static_cast<size_t>(run->launch)])}},
        .unit = {0, run->split, run->fold, run->seed},
        .stored = *run};
  }
  throw InputError(fmt::format("{} has no unit with id {}; ids are in /runs/id", results, id));
}

std::optional<RunRow> find_run(const std::string& results, std::int64_t id) {
  if (!std::filesystem::exists(results)) return std::nullopt;
  for (Reader& file : open_results(results)) {
    if (std::optional<RunRow> run = find_in(file, id); run && run->stop != Stop::failed) return run;
  }
  return std::nullopt;
}

bool is_same_outcome(const RunRow& a, const RunRow& b) {
  const auto is_same = [&](double RunRow::*score) {
    return a.*score == b.*score || (std::isnan(a.*score) && std::isnan(b.*score));
  };
  return a.stop == b.stop && a.epochs == b.epochs &&
         std::ranges::all_of(std::array{&RunRow::train_loss, &RunRow::validation_loss,
                                        &RunRow::test_loss, &RunRow::max_output_weight},
                             is_same);
}

}  // namespace mlpsweep
