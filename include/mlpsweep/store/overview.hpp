#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mlpsweep/store/reader.hpp"

namespace mlpsweep {

// What a results file says of its configs.
struct Overview {
  Catalog catalog;
  std::vector<Summary> summary;  // A row for each config.
  std::optional<Answer> answer;
};

// Includes the units that a running or killed launch has saved but not yet merged. If the file is
// too old to hold ranks in /summary, they are worked out here.
Overview read_overview(const std::string& path);

// The row of /configs that the summary calls best. Throws an InputError if there is none, or if the
// file holds configs that cannot be compared, such as those of two tables.
size_t best_config(const Overview& overview);

// The least number of units that the file's sweep has yet to run; 0 if it seems to be finished.
std::int64_t units_missing(const Overview& overview);

}  // namespace mlpsweep
