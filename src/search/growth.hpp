#pragma once

#include <span>
#include <string>
#include <vector>

#include "mlpsweep/select/race.hpp"

// Where a grid can grow when its winner lies on an edge.
namespace mlpsweep {

struct Neighbour {
  std::string_view setting;
  Config config;  // The winner, one step past the edge. It is yet to be resolved.
  bool is_out_of_bounds = false;
};

// Width, rate and decay have edges, where the entrants have more than one value of them.
std::vector<Neighbour> neighbours_beyond(std::span<const Config> configs, const Entrants& entrants,
                                         const Config& winner);

// An estimate from the config's shape alone, should it run to its epoch limit.
double seconds_on_all_folds(const Config& config, const Workload& workload);

}  // namespace mlpsweep
