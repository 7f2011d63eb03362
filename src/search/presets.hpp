#pragma once

#include <vector>

#include "mlpsweep/search/lineup.hpp"

// What `tune` tries on a table, as the settings that `run` would take. The choices depend on the
// table's size and task, and never on its values' relation to the target.
namespace mlpsweep {

// Each key that `top` lacks is taken from `base`.
Settings over(Settings top, const Settings& base);

// The nets that enter when the user names none, the likeliest winner first.
std::vector<Settings> net_presets(const Table& table, const TuneOptions& options);

// Defaults for the nets that the user does name.
Settings defaults_for(const Settings& own, const Table& table, const TuneOptions& options);

std::vector<Settings> linear_presets(const Table& table, Effort effort);
Settings rule_preset(const Table& table, Effort effort);
Settings smooth_preset(const Table& table);

}  // namespace mlpsweep
