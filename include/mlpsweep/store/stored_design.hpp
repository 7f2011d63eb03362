#pragma once

#include <string>
#include <vector>

#include "mlpsweep/sweep/grid.hpp"

namespace mlpsweep {

struct StoredDesign {
  Design design;
  std::vector<Dataset> datasets;
};

// All that the launches of `run` in a results file asked for, whether or not they finished it, with
// each table at the path where the file last saw it. Settings that only suit one launch, such as
// its shard and its time limit, are left out. Throws InputError.
StoredDesign read_design(const std::string& path);

// Reads a table as these results files read it, if they know it, so that its units keep their
// identities even where this version would guess otherwise. It passes over files that do not open.
Loader loader_from_results(std::vector<std::string> results);

}  // namespace mlpsweep
