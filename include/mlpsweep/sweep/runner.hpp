#pragma once

#include <functional>
#include <vector>

#include "mlpsweep/sweep/result.hpp"

namespace mlpsweep {

// Runs lists of units. A search sees only this, and so neither ranks nor files.
class Runner {
 public:
  using Observe = std::function<void(const Result&)>;

  virtual ~Runner() = default;

  // `units` are in order. `observe` sees each one's result on the calling thread, in any order,
  // whether it was trained now or had been stored. From one call to the next, `workload` may gain
  // configs and change what it keeps. False if the runner was stopped with units left.
  virtual bool run(const Workload& workload, std::vector<Unit> units, const Observe& observe) = 0;
};

}  // namespace mlpsweep
