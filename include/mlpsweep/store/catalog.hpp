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

// Joins catalogs. Each distinct row appears once, in an order that does not depend on the order of
// the catalogs. A dataset keeps the path that the last catalog gives it, and a launch keeps its
// latest state.
UnitedCatalog unite(std::span<const Catalog* const> catalogs);

}  // namespace mlpsweep
