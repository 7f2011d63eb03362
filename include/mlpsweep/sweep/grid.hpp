#pragma once

#include <functional>
#include <map>
#include <vector>

#include "mlpsweep/sweep/design.hpp"
#include "mlpsweep/sweep/workload.hpp"

namespace mlpsweep {

inline constexpr size_t most_configs = 1'000'000;
inline constexpr size_t most_units = 1'000'000'000;
inline constexpr double bytes_per_listed_unit = 50;  // On rank 0, at the peak.

struct Shard {
  std::int64_t index = 0;  // From 0.
  std::int64_t count = 1;
};

// How often a section runs each of its configs.
struct Repeats {
  std::int32_t splits = 1;
  std::int32_t seeds = 1;

  bool operator==(const Repeats&) const = default;
};

// A checked request: the data has been read, and every config makes sense.
struct Sweep {
  Workload workload;
  LaunchOptions launch;  // With the most splits and seeds of any section.
  Shard shard;
  double time_limit = 0;  // Seconds; 0 for none.
  // The repeats of each config, by its id. It is empty unless sections differ in their repeats. A
  // config that is in several sections has an entry for each.
  std::multimap<std::int64_t, Repeats> repeats;
};

// Gives the data that a `data` setting names. `patterns` is the number of rows of random data.
using Loader = std::function<Source(const std::string& data, const ReadOptions&, size_t patterns)>;
Source load_afresh(const std::string& data, const ReadOptions& options, size_t patterns);

// Throws an InputError that lists every fault. It reads no data until the settings are sound.
Sweep make_sweep(const Design& design, const Loader& load = load_afresh);
Sweep make_sweep(const Settings& settings, const Loader& load = load_afresh);

// The product of the settings' values for one source, or a `sample` of it, in order. Configs that
// differ only in settings that their trainer does not use count as one.
std::vector<Config> make_grid(const Settings& settings, const Workload& workload,
                              std::int32_t dataset);

// The most configs that make_grid() can give. Faulty values are added to `errors`.
double grid_size(const Settings& settings, InputErrors& errors);
void check_grid_size(double configs);  // Throws InputError.

// Puts configs in order, by dataset and then by settings, and leaves one of each.
void sort_distinct(std::vector<Config>& configs);

// Fills in what was left to `auto`, blanks what does not apply, and sets the identity. Throws an
// InputError if the config makes no sense.
Config resolve(Config config, const Source& source);

// Flags that give this config: its width, rate and trainer, and what else is not the default.
std::string flags_of(const Config& config, const Source& source);

// Counts the units of all shards.
double count_units(const Sweep& sweep);

// The shard's units, config by config.
std::vector<Unit> list_units(const Sweep& sweep);

}  // namespace mlpsweep
