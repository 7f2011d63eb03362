#pragma once

#include <cstdint>
#include <string>

#include "mlpsweep/sweep/grid.hpp"
#include "mlpsweep/sweep/result.hpp"

namespace mlpsweep {

// A stored unit, ready to run again with its full trace.
struct Replay {
  Sweep sweep;
  Unit unit;
  Run stored;
};

// `moved_data` is where the table is now, if that is not where the file says. These throw
// InputError.
Source reload_source(const Dataset& dataset, const std::string& moved_data);
Replay find_replay(const std::string& results, std::int64_t id, const std::string& moved_data);

}  // namespace mlpsweep
