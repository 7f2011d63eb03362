#pragma once

#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/farm/cluster.hpp"
#include "mlpsweep/store/output.hpp"
#include "mlpsweep/sweep/launch.hpp"

// Checks, before any training, that the machine will do for a workload.
namespace mlpsweep {

// The limits at the moment when this struct is made.
struct MemoryLimits {
  double memory = memory_limit();
  double address_space = address_space_left();
};

// Workers in each rank. Throws an InputError if they would not fit in memory.
size_t choose_threads(const Placement& placement, const LaunchOptions& options,
                      const Workload& workload, const MemoryLimits& limits);

// Throws an InputError if the results cannot fit on the disk. Returns a warning if they might not.
std::string check_space(const Workload& workload, std::span<const Unit> units,
                        const Output& output);

// Returns a warning if the files have units from other kernels than this launch's.
std::string check_kernels(const Launch& launch, std::span<const Reader> files);

}  // namespace mlpsweep
