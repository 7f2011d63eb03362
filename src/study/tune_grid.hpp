#pragma once

#include <vector>

#include "mlpsweep/sweep/job.hpp"

// What a search's nets are measured against. Both take their split and encoding from `like`.
namespace mlpsweep {

std::vector<Config> linear_configs(const Config& like, const Source& source);
Config rule_config(const Config& like, const Source& source);

}  // namespace mlpsweep
