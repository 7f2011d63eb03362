#pragma once

#include <doctest/doctest.h>

#include "mlpsweep/kernels/cpu.hpp"

namespace mlpsweep::test {

// Runs `body` with each instruction set that this CPU has, and leaves the best one chosen.
template <class Body>
void on_every_target(Body body) {
  static const std::vector<std::string> targets = simd_targets();
  prepare_blas();
  for (auto target = targets.rbegin(); target != targets.rend(); ++target) {
    INFO("SIMD target ", *target);
    use_simd_target(*target);
    body();
  }
}

}  // namespace mlpsweep::test
