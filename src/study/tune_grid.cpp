#include "tune_grid.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mlpsweep/study/tune.hpp"

namespace mlpsweep {
namespace {

constexpr size_t least_projected_inputs = 200;
constexpr std::int32_t most_exact_inputs = 100;  // For a linear regression by `lm`.
constexpr std::int32_t most_rule_epochs = 100;

void suggest(Settings& settings, const std::string& name, const auto& value) {
  settings.try_emplace(name, Given{fmt::to_string(value)});
}

// A larger table needs fewer epochs, can take larger batches, and is less in need of decay.
void suggest_for(const Table& table, Settings& settings) {
  const size_t rows = table.rows;
  suggest(settings, "batch", rows < 5'000 ? 32 : rows < 20'000 ? 64 : 128);
  suggest(settings, "epochs", std::clamp<size_t>(5'000'000 / rows, 20, 300));
  suggest(settings, "patience", std::clamp<size_t>(60'000 / rows, 6, 30));
  suggest(settings, "decay",
          rows < 2'000    ? "0.001, 0.01"
          : rows < 20'000 ? "0.0001, 0.001"
                          : "0.00001, 0.0001");
  if (!settings.contains("scale") && has_outliers(table))
    suggest(settings, "scale", "clipped, standard");
  suggest(settings, "project", table.inputs() > std::max(2 * rows, least_projected_inputs));
}

// Each trainer's own rate and a lower one. The search goes on from whichever wins.
void add_lower_rates(std::vector<Config>& grid, const Source& source) {
  for (Config config : std::vector(grid)) {
    config.rate *= 0.3;
    if (!std::isnan(config.rate)) grid.push_back(resolve(config, source));
  }
}

Config baseline(const Config& like) {
  return {.split = like.split,
          .stratify = like.stratify,
          .class_weights = like.class_weights,
          .scale = like.scale == Scale::clipped ? like.scale : Scale::standard,
          .project = like.project,
          .output = "auto",
          .rate_exponent = 0,
          .hidden_rate_factor = 1,
          .batch = like.batch < 0 ? 32 : like.batch,
          .shuffle = true,
          .momentum = 0,
          .epochs = like.epochs,
          .patience = like.patience,
          .precision = like.precision};
}

}  // namespace

Sweep make_tuning_sweep(Design design) {
  for (auto& [name, settings] : design) {
    suggest(settings, "split", "cv5");
    suggest(settings, "seeds", 1);
    suggest(settings, "hidden", "4..128x2");
    suggest(settings, "precision", "float32");
  }
  if (design.front().settings.contains("shard"))
    throw InputError("tune takes no shard: each of its rounds needs all the results of the last");
  Sweep sweep = make_sweep(design);
  Job& job = sweep.job;
  if (job.sources.size() > 1 || job.sources.front().dataset.is_random()) {
    throw InputError("tune takes one table; for several, or for random data, use run");
  }
  const Source& source = job.sources.front();
  const auto differs = [&](const Config& config) {
    return config.split != job.configs.front().split;
  };
  if (!sweep.repeats.empty() || std::ranges::any_of(job.configs, differs))
    throw InputError(
        "tune compares configs on the same rows, so its sections must have the same split, splits "
        "and seeds");
  job.configs.clear();
  for (auto& [name, settings] : design) {
    suggest_for(source.table, settings);
    std::vector<Config> grid = make_grid(settings, job, 0);
    if (!settings.contains("rate")) add_lower_rates(grid, source);
    std::ranges::move(grid, std::back_inserter(job.configs));
  }
  if (design.size() > 1) sort_distinct(job.configs);
  job.keep.test_outputs = true;
  return sweep;
}

std::vector<Config> linear_configs(const Config& like, const Source& source) {
  Config config = baseline(like);
  config.layers = 0;
  config.init_scale = 0;
  config.trainer =
      source.table.task == Task::regress && like.inputs <= most_exact_inputs ? "lm" : "adam";
  config.rate = source.table.rows < 5'000 && !like.project ? 0.03 : 0.01;
  std::vector<Config> configs;
  for (const double decay : {0.0001, 0.01, 1.0}) {
    config.decay = decay;
    configs.push_back(resolve(config, source));
  }
  return configs;
}

Config rule_config(const Config& like, const Source& source) {
  Config config = baseline(like);
  config.trainer = "sgd";
  config.activation = Activation::logistic;
  config.output = source.table.task == Task::classify ? "logistic" : "linear";
  config.init = Init::shibata;
  config.rate = 32;
  config.rate_exponent = 1;
  config.batch = 1;
  config.epochs = std::min(like.epochs, most_rule_epochs);
  return resolve(config, source);
}

}  // namespace mlpsweep
