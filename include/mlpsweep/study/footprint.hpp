#pragma once

#include <span>

#include "mlpsweep/sweep/workload.hpp"

namespace mlpsweep {

// The memory and disk space that some units need, worked out from their shapes alone.
struct Footprint {
  const Config* largest = nullptr;  // In memory.
  double worker_bytes = 0;
  double table_bytes = 0;  // Once on each node.
  double least_file_bytes = 0;
  double file_bytes = 0;  // If every run reaches its epoch limit.
};

Footprint footprint(const Workload& workload, std::span<const Unit> units);

}  // namespace mlpsweep
