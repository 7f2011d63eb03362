#pragma once

#include <vector>

#include "mlpsweep/sweep/job.hpp"
#include "mlpsweep/sweep/launch.hpp"

namespace mlpsweep {

inline constexpr size_t most_configs = 1'000'000;
inline constexpr size_t most_units = 1'000'000'000;
inline constexpr double bytes_per_listed_unit = 150;  // On rank 0, at the peak.

// Calls declare(setting, member) for every setting, with the title of its section first.
void all_settings(auto&& section, auto&& declare) {
  section("Data");
  declare(data_setting, &Dataset::path);
  declare(patterns_setting, &Dataset::rows);
  reader_settings(declare);
  section("Nets and training");
  Config::settings(declare);
  section("Launch");
  LaunchOptions::settings(declare);
}

struct Shard {
  std::int64_t index = 0;  // From 0.
  std::int64_t count = 1;
};

// A checked request: the data has been read, and every config makes sense.
struct Sweep {
  Job job;
  LaunchOptions launch;
  Shard shard;
  double time_limit = 0;  // Seconds; 0 for none.
};

// Throws an InputError that lists every fault. It reads no data until the settings are sound.
Sweep make_sweep(const Settings& settings);

// The product of the settings' values for one source, less those that differ only in settings that
// their trainer does not use.
std::vector<Config> make_grid(const Settings& settings, const Job& job, std::int32_t dataset);

// Fills in what was left to `auto`, blanks what does not apply, and sets the identity. Throws an
// InputError if the config makes no sense.
Config resolve(Config config, const Source& source);

// Flags that give this config: its width, rate and trainer, and what else is not the default.
std::string flags_of(const Config& config, const Source& source);

// The shard's units, config by config.
std::vector<Unit> list_units(const Sweep& sweep);

}  // namespace mlpsweep
