#include "mlpsweep/sweep/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <unordered_set>

#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/encode/split.hpp"

namespace mlpsweep {
namespace {

// Runs `action`, and puts the setting's place before any complaint.
template <class Action>
void about(std::string_view name, const Settings& settings, InputErrors& errors, Action action) {
  try {
    action();
  } catch (const InputError& error) {
    errors.add(fmt::format("{}: {}", where(settings, name), error.what()));
  }
}

Shard parse_shard(std::string_view text) {
  const std::vector<std::string_view> sides = split(text, '/');
  if (sides.size() == 2) {
    const std::vector<double> index = parse_numbers(sides[0], {}, true);
    const std::vector<double> count = parse_numbers(sides[1], {}, true);
    if (index.size() == 1 && count.size() == 1 && index[0] >= 1 && index[0] <= count[0]) {
      return {std::lround(index[0]) - 1, std::lround(count[0])};
    }
  }
  throw InputError(fmt::format("\"{}\" is not a share such as 3/8, counted from 1", text));
}

void check_grid_size(const Settings& settings, size_t sources, InputErrors& errors) {
  auto size = static_cast<double>(sources);
  Config::settings([&]<class T>(const Setting& setting, T Config::*) {
    errors.attempt([&] { size *= static_cast<double>(values_of<T>(setting, settings).size()); });
  });
  if (size > most_configs) {
    errors.add(fmt::format("the grid has {:.3g} configs; the limit is {}, to fit in memory", size,
                           with_commas(most_configs)));
  }
}

// A path that holds a comma is not a list.
std::vector<std::string> data_names(const Settings& settings) {
  const auto given = settings.find(data_setting.name);
  if (given == settings.end())
    throw InputError("no data: give a job file, --data TABLE or --data random:1000x10");
  const std::filesystem::path folder = std::filesystem::path(given->second.origin).parent_path();
  std::error_code unreadable;
  if (is_regular_file(folder / given->second.text, unreadable))
    return {folder / given->second.text};
  std::vector<std::string> names = values_of<std::string>(data_setting, settings);
  for (std::string& name : names) {
    if (!names_random_data(name)) name = folder / name;
  }
  return names;
}

void add_source(const Settings& settings, Source source, Job& job) {
  const auto same_data = [&](const Source& other) {
    return other.table.digest == source.table.digest;
  };
  if (std::ranges::any_of(job.sources, same_data)) return;
  job.sources.push_back(std::move(source));
  std::vector<Config> grid =
      make_grid(settings, job, static_cast<std::int32_t>(job.sources.size() - 1));
  // A table that is too small for its split should say so now, and not once for each unit.
  split_rows(job.sources.back().table, SplitPlan::parse(grid.front().split),
             {.stratify = grid.front().stratify});
  std::ranges::move(grid, std::back_inserter(job.configs));
}

}  // namespace

Sweep make_sweep(const Settings& settings) {
  InputErrors errors;
  Sweep sweep;
  ReadOptions reader;
  LaunchOptions& launch = sweep.launch;
  LaunchOptions::settings(filling(launch, settings, errors));
  reader_settings(filling(reader, settings, errors));
  if (!launch.shard.empty())
    about("shard", settings, errors, [&] { sweep.shard = parse_shard(launch.shard); });
  if (!launch.time_limit.empty()) {
    about("time-limit", settings, errors,
          [&] { sweep.time_limit = parse_duration(launch.time_limit); });
  }
  if (!launch.skip.empty())
    launch.skip = std::filesystem::path(settings.at("skip").origin).parent_path() / launch.skip;
  if (settings.contains("split")) {
    about("split", settings, errors,
          [&] { reader.part = SplitPlan::parse(settings.at("split").text).column; });
  }
  size_t patterns = 0;
  std::vector<std::string> names;
  errors.attempt([&] { patterns = values_of<size_t>(patterns_setting, settings).front(); });
  errors.attempt([&] { names = data_names(settings); });
  check_grid_size(settings, names.size(), errors);
  errors.throw_if_any();

  for (const std::string& name : names) {
    errors.attempt([&] { add_source(settings, load_source(name, reader, patterns), sweep.job); });
  }
  errors.throw_if_any();
  sweep.job.keep.trace = launch.trace;
  return sweep;
}

std::vector<Config> make_grid(const Settings& settings, const Job& job, std::int32_t dataset) {
  std::vector<Config> grid{{.dataset = dataset}};
  const Source& source = job.source_of(grid.front());
  Config::settings([&]<class T>(const Setting& setting, T Config::*member) {
    // The paper's rate is per neuron, but a rate that is typed is meant as it stands.
    const bool as_paper = source.dataset.is_random() &&
                          (setting.name != "rate-exponent" || !settings.contains("rate"));
    const std::vector<T> values = values_of<T>(setting, settings, as_paper);
    const size_t before = grid.size();
    grid.reserve(before * values.size());
    for (size_t i = 0; i < before * values.size(); ++i) {
      if (i >= before) grid.push_back(grid[i % before]);
      grid[i].*member = values[i / before];
    }
  });

  InputErrors errors;
  for (Config& config : grid) errors.attempt([&] { config = resolve(config, source); });
  errors.throw_if_any();
  std::unordered_set<std::int64_t> seen;
  std::erase_if(grid, [&](const Config& config) { return !seen.insert(config.id).second; });
  std::ranges::sort(
      grid, [](const Config& a, const Config& b) { return std::is_lt(compare_settings(a, b)); });
  return grid;
}

std::vector<Unit> list_units(const Sweep& sweep) {
  // Where a plan has no shuffles or no folds, its units have -1 for them.
  const auto extents = [&](const Config& config) {
    const SplitPlan plan = SplitPlan::parse(config.split);
    return std::pair{plan.is_shuffled() ? sweep.launch.splits : 0, plan.folds};
  };
  double count = 0;
  for (const Config& config : sweep.job.configs) {
    const auto [splits, folds] = extents(config);
    count += 1.0 * std::max(1, splits) * std::max(1, folds) * sweep.launch.seeds;
  }
  const double own = count / static_cast<double>(sweep.shard.count);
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

  std::vector<Unit> units;
  units.reserve(static_cast<size_t>(own));
  for (Unit unit; const Config& config : sweep.job.configs) {
    const auto [splits, folds] = extents(config);
    for (unit.split = splits == 0 ? -1 : 0; unit.split < splits; ++unit.split) {
      for (unit.fold = folds == 0 ? -1 : 0; unit.fold < folds; ++unit.fold) {
        for (unit.seed = 0; unit.seed < sweep.launch.seeds; ++unit.seed) {
          if (sweep.shard.count == 1 ||
              identify(config, unit) % sweep.shard.count == sweep.shard.index)
            units.push_back(unit);
        }
      }
    }
    ++unit.config;
  }
  return units;
}

}  // namespace mlpsweep
