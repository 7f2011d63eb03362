#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mlpsweep/sweep/config.hpp"
#include "mlpsweep/sweep/launch.hpp"
#include "mlpsweep/sweep/source.hpp"

namespace mlpsweep {

// The small tables of a results file, to which its runs refer.
struct Catalog {
  std::vector<Dataset> datasets;
  std::vector<Config> configs;
  std::vector<Launch> launches;
};

// Where the rows of one catalog went in another.
struct Renumbering {
  std::vector<std::int32_t> configs;
  std::vector<std::int32_t> launches;
};

struct UnitedCatalog {
  Catalog catalog;
  std::vector<Renumbering> renumberings;  // One for each input.
};

// Each distinct row once, in an order that depends on the rows alone. Of a dataset, the last
// catalog's path stands; of a launch, its latest state.
UnitedCatalog unite(std::span<const Catalog* const> catalogs);

}  // namespace mlpsweep
