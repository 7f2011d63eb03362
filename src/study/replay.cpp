#include "mlpsweep/study/replay.hpp"

#include <fmt/format.h>

#include <filesystem>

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

Replay find_replay(const std::string& results, std::int64_t id, const std::string& moved_data) {
  for (Reader& file : open_results(results)) {
    for (size_t row = 0; row < file.size(); ++row) {
      const Run run = file.run(row);
      if (run.id != id) continue;
      Config config = file.catalog().configs[static_cast<size_t>(run.config)];
      Source source =
          reload_source(file.catalog().datasets[static_cast<size_t>(config.dataset)], moved_data);
      if (identify(config, source.table.digest) != config.id) {
        throw InputError(fmt::format(
            "{}: this results file is damaged (a config does not match its id)", file.path()));
      }
      config.dataset = 0;
      return {.sweep = {.job = {{std::move(source)}, {config}, {Trace::full}}},
              .unit = {0, run.split, run.fold, run.seed},
              .stored = run};
    }
  }
  throw InputError(fmt::format("{} has no unit with id {}; ids are in /runs/id", results, id));
}

}  // namespace mlpsweep
