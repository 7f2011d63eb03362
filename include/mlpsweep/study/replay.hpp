#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "mlpsweep/sweep/grid.hpp"
#include "mlpsweep/sweep/result.hpp"

namespace mlpsweep {

// A stored unit, ready to run again with its full trace and the kernels that it had.
struct Replay {
  Sweep sweep;
  Unit unit;
  RunRow stored;
};

// `moved_data` is where the table is now, if that is not where the file says. These throw
// InputError.
Source reload_source(const Dataset& dataset, const std::string& moved_data);
Replay find_replay(const std::string& results, std::int64_t id, const std::string& moved_data);

// The unit's row in a results file, if the file exists and has one that did not fail.
std::optional<RunRow> find_run(const std::string& results, std::int64_t id);

bool is_same_outcome(const RunRow& a, const RunRow& b);

}  // namespace mlpsweep
