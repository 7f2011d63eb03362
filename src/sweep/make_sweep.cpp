// From a design to a checked sweep: its launch, its data and its sections' configs.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "mlpsweep/base/text.hpp"
#include "mlpsweep/encode/split.hpp"
#include "mlpsweep/sweep/grid.hpp"
#include "mlpsweep/sweep/prepared_rows.hpp"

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

Sweep read_launch(const Settings& settings, InputErrors& errors) {
  Sweep sweep;
  LaunchOptions& launch = sweep.launch;
  LaunchOptions::settings(filling(launch, settings, errors));
  if (!launch.shard.empty())
    about("shard", settings, errors, [&] { sweep.shard = parse_shard(launch.shard); });
  if (!launch.time_limit.empty()) {
    about("time-limit", settings, errors,
          [&] { sweep.time_limit = parse_duration(launch.time_limit); });
  }
  launch.skip = skipped_file(settings);
  sweep.workload.keep.trace = launch.trace;
  return sweep;
}

// If the whole text names a file it is one path, even if it holds a comma. Otherwise it is a list.
std::vector<std::string> data_names(const Section& section) {
  const auto given = section.settings.find(data_setting.name);
  if (given == section.settings.end()) {
    throw InputError(section.name.empty()
                         ? "no data: give a job file, --data TABLE or --data random:1000x10"
                         : fmt::format("[{}] has no data. Each section is a grid of its own, and "
                                       "the keys that they share go above the first",
                                       section.name));
  }
  const std::filesystem::path folder = std::filesystem::path(given->second.origin).parent_path();
  std::error_code unreadable;
  if (is_regular_file(folder / given->second.text, unreadable))
    return {folder / given->second.text};
  std::vector<std::string> names = values_of<std::string>(data_setting, section.settings);
  for (std::string& name : names) {
    if (!names_random_data(name)) name = folder / name;
  }
  return names;
}

// What a section asks for beside its grid.
struct SectionPlan {
  const Section* section = nullptr;
  Repeats repeats;
  ReadOptions reader;
  std::vector<std::string> data;
  std::vector<size_t> patterns;
  double configs = 0;  // At most, over all its data.

  // A table is read once, however many numbers of patterns there are.
  std::span<const size_t> patterns_of(const std::string& name) const {
    return std::span(patterns).first(names_random_data(name) ? patterns.size() : 1);
  }
};

SectionPlan plan_section(const Section& section, InputErrors& errors) {
  const Settings& settings = section.settings;
  LaunchOptions launch;
  LaunchOptions::settings(filling(launch, settings, errors));
  SectionPlan plan{.section = &section, .repeats = {launch.splits, launch.seeds}};
  reader_settings(filling(plan.reader, settings, errors));
  if (settings.contains("split")) {
    about("split", settings, errors, [&] {
      const SplitPlan split = SplitPlan::parse(settings.at("split").text);
      plan.reader.part = split.column;
      if (split.is_in_time()) plan.reader.time = split.text();
    });
  }
  errors.attempt([&] { plan.patterns = values_of<size_t>(patterns_setting, settings); });
  errors.attempt([&] { plan.data = data_names(section); });
  const double size = grid_size(settings, errors);
  if (!errors.empty()) return plan;
  for (const std::string& name : plan.data)
    plan.configs += size * static_cast<double>(plan.patterns_of(name).size());
  return plan;
}

// Reads each table once for each way in which sections read it, and keeps one copy of equal data.
class SourceList {
 public:
  SourceList(const Loader& load, std::vector<Source>& sources) : load_(load), sources_(sources) {}

  std::int32_t place_of(const std::string& name, const ReadOptions& reader, size_t patterns) {
    std::vector<std::string> request{name, reader.part, reader.time};
    if (names_random_data(name)) request.push_back(std::to_string(patterns));
    reader_settings([&](const Setting&, auto member) { request.push_back(reader.*member); });
    if (const auto known = by_request_.find(request); known != by_request_.end())
      return known->second;
    Source source = load_(name, reader, patterns);
    const auto [place, is_new] =
        by_digest_.try_emplace(source.table.digest, static_cast<std::int32_t>(sources_.size()));
    if (is_new) sources_.push_back(std::move(source));
    return by_request_[request] = place->second;
  }

 private:
  const Loader& load_;
  std::vector<Source>& sources_;
  std::map<std::vector<std::string>, std::int32_t> by_request_;
  std::map<std::uint64_t, std::int32_t> by_digest_;
};

std::vector<Config> section_grid(const SectionPlan& plan, const Workload& workload,
                                 std::int32_t dataset) {
  try {
    std::vector<Config> grid = make_grid(plan.section->settings, workload, dataset);
    // A table that is too small for a config should say so now, and not once for each unit.
    check_rows(grid, workload.source_of(grid.front()), plan.repeats.splits);
    return grid;
  } catch (const InputError& error) {
    if (plan.section->name.empty()) throw;
    throw InputError(fmt::format("[{}]: {}", plan.section->name, error.what()));
  }
}

}  // namespace

Source load_afresh(const std::string& data, const ReadOptions& options, size_t patterns) {
  return load_source(data, options, patterns);
}

Sweep make_sweep(const Design& design, const Loader& load) {
  InputErrors errors;
  Sweep sweep = read_launch(design.front().settings, errors);
  std::vector<SectionPlan> plans;
  double configs = 0;
  bool repeats_differ = false;
  for (const Section& section : design) {
    const SectionPlan& plan = plans.emplace_back(plan_section(section, errors));
    configs += plan.configs;
    repeats_differ = repeats_differ || plan.repeats != plans.front().repeats;
    sweep.launch.splits = std::max(sweep.launch.splits, plan.repeats.splits);
    sweep.launch.seeds = std::max(sweep.launch.seeds, plan.repeats.seeds);
  }
  errors.attempt([&] { check_grid_size(configs); });
  errors.throw_if_any();

  Workload& workload = sweep.workload;
  SourceList sources(load, workload.sources);
  size_t grids = 0;
  const auto add_grid = [&](const SectionPlan& plan, const std::string& name, size_t patterns) {
    std::vector<Config> grid =
        section_grid(plan, workload, sources.place_of(name, plan.reader, patterns));
    for (size_t i = 0; repeats_differ && i < grid.size(); ++i)
      sweep.repeats.emplace(grid[i].id, plan.repeats);
    if (++grids == 1) return workload.configs.swap(grid);
    std::ranges::move(grid, std::back_inserter(workload.configs));
  };
  for (const SectionPlan& plan : plans) {
    for (const std::string& name : plan.data) {
      for (const size_t patterns : plan.patterns_of(name))
        errors.attempt([&] { add_grid(plan, name, patterns); });
    }
  }
  errors.throw_if_any();
  if (grids > 1) sort_distinct(workload.configs);
  return sweep;
}

Sweep make_sweep(const Settings& settings, const Loader& load) {
  return make_sweep(Design{{.settings = settings}}, load);
}

}  // namespace mlpsweep
