#include "mlpsweep/search/lineup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "growth.hpp"
#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/encode/split.hpp"
#include "presets.hpp"

namespace mlpsweep {
namespace {

// For each effort. Times are estimates, and never the clock's, so that the answer is repeatable.
struct Allowance {
  size_t leaders;
  size_t pool;
  std::int32_t final_seeds;
  // With fewer rows nets differ more, so their mean gains more, and they cost less.
  std::int32_t final_seeds_if_cheap;
  double growth;         // Times the cost of the first net,
  double least_seconds;  // or this, if that is more.
};
constexpr std::array<Allowance, 3> allowances{
    {{1, 3, 1, 1, 1, 2}, {2, 4, 1, 2, 5, 30}, {5, 6, 3, 3, 30, 300}}};

constexpr std::int32_t widest_smooth_net = 160;

// Copies of all out-of-fold outputs that scoring, the store and the workers hold at once.
constexpr double working_copies = 10;

// Settings that every config of a search shares, since all must be scored on the same rows.
constexpr auto shared_keys = std::to_array<std::string_view>(
    {"split", "stratify", "class-weights", "train-rows", "label-noise"});

bool is_shared(std::string_view key) { return std::ranges::count(shared_keys, key) > 0; }

Settings only(Settings settings, auto&& keeps) {
  std::erase_if(settings, [&](const auto& entry) { return !keeps(entry.first); });
  return settings;
}

bool shapes_nets(std::string_view key) {
  bool found = key == "sample";
  Config::settings([&](const Setting& setting, auto) { found = found || setting.name == key; });
  return found && !is_shared(key);
}

bool names_nets(const Design& design) {
  return design.size() > 1 ||
         std::ranges::any_of(
             std::array{"trainer", "hidden", "layers", "sample"},
             [&](const char* key) { return design.front().settings.contains(key); });
}

// The table and the launch's options.
Sweep read_for_tuning(const Design& design, const Loader& load) {
  const auto is_common = [](std::string_view key) { return !shapes_nets(key); };
  const Settings settings = only(design.front().settings, is_common);
  for (const Section& section : design) {
    if (!std::ranges::equal(only(section.settings, is_common), settings, [](auto& a, auto& b) {
          return a.first == b.first && a.second.text == b.second.text;
        })) {
      throw InputError(fmt::format(
          "section [{}] has its own data, split or seeds; tune scores all nets on the same rows",
          section.name));
    }
  }
  if (settings.contains("shard"))
    throw InputError("tune takes no shard: each of its rounds needs all the results of the last");
  Sweep sweep = make_sweep(
      over(settings,
           {{"split", {"cv5"}}, {"seeds", {"1"}}, {"trace", {"none"}}, {"hidden", {"1"}}}),
      load);
  if (sweep.workload.sources.size() > 1 || sweep.workload.sources.front().dataset.is_random())
    throw InputError("tune takes one table; for several, or for random data, use run");
  if (sweep.workload.configs.size() > 1)
    throw InputError("tune takes one value of train-rows and of label-noise; for lists, use run");
  return sweep;
}

class LineupMaker {
 public:
  LineupMaker(const Workload& workload, Settings shared)
      : workload_(workload), shared_(std::move(shared)) {}

  std::vector<Config> grid(const Settings& settings) const {
    return make_grid(over(settings, shared_), workload_, 0);
  }

  void add(const Settings& settings, std::vector<Config>& configs) {
    for (Config& config : grid(settings)) {
      if (seen_.insert(config.id).second) configs.push_back(std::move(config));
    }
  }

  void add_yardsticks(Effort effort, Lineup& lineup) {
    const Table& table = workload_.sources.front().table;
    for (const Settings& preset : linear_presets(table, effort)) add(preset, lineup.linear);
    lineup.rule = grid(rule_preset(table, effort)).front();
  }

  void add_smooth_nets(Lineup& lineup) const {
    const Settings preset = smooth_preset(workload_.sources.front().table);
    Config config = grid(preset).front();
    for (; config.hidden <= widest_smooth_net; config.hidden *= 2) {
      if (seconds_on_all_folds(config, workload_) > lineup.growth_seconds) return;
      lineup.smooth.push_back(resolve(config, workload_.sources.front()));
    }
  }

 private:
  const Workload& workload_;
  Settings shared_;
  std::unordered_set<std::int64_t> seen_;
};

// Each trainer's own rate and a lower one. The search goes on from whichever wins.
void add_lower_rates(std::vector<Config>& grid, size_t first, const Source& source) {
  for (const size_t end = grid.size(); first < end; ++first) {
    Config config = grid[first];
    config.rate *= 0.3;
    if (!std::isnan(config.rate)) grid.push_back(resolve(config, source));
  }
}

void check_memory(const Tuning& tuning) {
  const auto& [sweep, lineup] = tuning;
  const Table& table = sweep.workload.sources.front().table;
  const double copies =
      working_copies + static_cast<double>(sweep.workload.configs.size()) * sweep.launch.seeds;
  const double bytes = copies * sweep.launch.splits *
                       static_cast<double>(table.rows * table.outputs() * sizeof(double));
  if (bytes > memory_limit() / 2) {
    throw InputError(fmt::format(
        "scoring {} of {} each, with {} and {}, needs {} of memory, and tune may use {}; use fewer "
        "configs, seeds or classes",
        counted(static_cast<long long>(table.rows), "row"),
        counted(static_cast<long long>(table.outputs()), "output"),
        counted(std::ssize(sweep.workload.configs), "config"), counted(sweep.launch.seeds, "seed"),
        bytes_text(bytes), bytes_text(memory_limit() / 2)));
  }
}

Tuning checked(Tuning tuning) {
  auto& [sweep, lineup] = tuning;
  std::vector<Config>& configs = sweep.workload.configs;
  configs = lineup.nets;
  configs.insert(configs.end(), lineup.linear.begin(), lineup.linear.end());
  configs.push_back(lineup.rule);
  sweep.workload.keep.test_outputs = true;
  check_memory(tuning);
  // A fault in the split or the metric must show now, before a results file is begun.
  const Table& table = sweep.workload.sources.front().table;
  [[maybe_unused]] const Scoreboard board(table, folds_of(table, lineup.rule, 1), lineup.metric,
                                          false);
  return tuning;
}

}  // namespace

Effort parse_effort(std::string_view text) {
  try {
    return parse_name<Effort>(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("--effort: {}", error.what()));
  }
}

Tuning plan_tuning(const Design& design, const TuneOptions& options, const Loader& load) {
  Tuning tuning{read_for_tuning(design, load)};
  const Workload& workload = tuning.sweep.workload;
  const Source& source = workload.sources.front();
  const Allowance& allowance = allowances[static_cast<size_t>(options.effort)];
  const bool is_cheap = source.table.rows < 10'000 && source.table.inputs() < 1'000;
  const std::int32_t seeds = is_cheap ? allowance.final_seeds_if_cheap : allowance.final_seeds;
  Lineup& lineup = tuning.lineup = {.metric = parse_name<Metric>(tuning.sweep.launch.metric),
                                    .nets_grow = names_nets(design),
                                    .linear_competes = !names_nets(design),
                                    .leaders = allowance.leaders,
                                    .pool = options.plain ? 1 : allowance.pool,
                                    .final_seeds = seeds,
                                    .compares_seeds = options.effort != Effort::quick};
  const Settings& given = design.front().settings;
  LineupMaker maker(
      workload,
      over(only(given, is_shared),
           {{"split", {"cv5"}},
            {"stop-on", {"halves"}},
            {"class-weights", {lineup.metric == Metric::balanced_error ? "balanced" : "none"}}}));
  if (names_nets(design)) {
    for (const auto& [name, own] : design) {
      const size_t first = lineup.nets.size();
      maker.add(over(own, defaults_for(own, source.table, options)), lineup.nets);
      if (!own.contains("rate")) add_lower_rates(lineup.nets, first, source);
    }
  } else {
    for (const Settings& preset : net_presets(source.table, options))
      maker.add(over(given, preset), lineup.nets);
  }
  maker.add_yardsticks(options.effort, lineup);

  lineup.growth_seconds =
      std::max(allowance.least_seconds,
               allowance.growth * seconds_on_all_folds(lineup.nets.front(), workload));
  // A setting that the user gave would be ignored by these nets, or would make no sense for them.
  if (source.table.task == Task::regress && only(given, shapes_nets).empty() && !names_nets(design))
    maker.add_smooth_nets(lineup);
  return checked(std::move(tuning));
}

Tuning plan_fit(const Config& config, const Source& source) {
  if (source.dataset.is_random())
    throw InputError("this config ran on random data, which gives nothing to predict");
  Settings settings;
  for (auto& [name, value] : setting_texts(config)) {
    if (!value.empty()) settings.emplace(name, Given{std::move(value)});
  }
  // Folds let every row train and be scored, where shares would set two in five aside for good.
  if (const SplitPlan plan = SplitPlan::parse(config.split); plan.folds == 0 && plan.column.empty())
    settings["split"] = {"cv5"};
  settings["data"] = {source.dataset.path};

  Tuning tuning{read_for_tuning({{.settings = settings}}, [&](auto&&...) { return source; })};
  LineupMaker maker(tuning.sweep.workload, only(settings, is_shared));
  maker.add(settings, tuning.lineup.nets);
  maker.add_yardsticks(Effort::quick, tuning.lineup);
  tuning.lineup.linear_competes = false;
  return checked(std::move(tuning));
}

}  // namespace mlpsweep
