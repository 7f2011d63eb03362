#pragma once

#include <span>

#include "mlpsweep/sweep/workload.hpp"

namespace mlpsweep {

// The time that some units need, estimated by timing a sample of them on this core.
struct Timing {
  size_t sampled = 0;
  double core_seconds = 0;
  double most_core_seconds = 0;  // If every run reaches its epoch limit.
  double longest_unit_seconds = 0;
  double file_bytes = 0;
};

Timing time_sample(const Workload& workload, std::span<const Unit> units, double budget_seconds);

// This machine's time for the workload's largest unit, over the estimate. It is 1, and costs
// nothing, if no unit comes near the time limit.
double measure_slowness(const Workload& workload, double time_limit);

}  // namespace mlpsweep
