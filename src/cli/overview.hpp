#pragma once

#include <string>
#include <vector>

#include "mlpsweep/store/reader.hpp"

namespace mlpsweep::cli {

struct Overview {
  Catalog catalog;
  std::vector<Summary> summary;  // A row for each config.
  std::optional<Answer> answer;
};

// With the units that a running or killed job has saved but not yet merged.
Overview read_overview(const std::string& path);

// For each dataset, maps of width by rate where the grid has both, and a list of the other configs.
std::string overview_text(const Overview& overview);

}  // namespace mlpsweep::cli
