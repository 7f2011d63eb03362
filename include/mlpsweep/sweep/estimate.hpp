#pragma once

#include "mlpsweep/sweep/workload.hpp"

namespace mlpsweep {

// A unit's size, worked out from its shape before anything has run.
struct Estimate {
  // For a fast core. It is good for comparing units, and the true time is seldom less.
  double epoch_seconds = 0;
  // The time to prepare its rows.
  double setup_seconds = 0;
  double memory_bytes = 0;
  double least_file_bytes = 0;
  double file_bytes = 0;        // If it runs to its epoch limit.
  bool fixed_length = false;    // No rule but divergence can stop it early.
  bool shares_by_seed = false;  // Its set-up is costly and serves one seed only.
};

Estimate estimate(const Config& config, const Workload& workload);

}  // namespace mlpsweep
