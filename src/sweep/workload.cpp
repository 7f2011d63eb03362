#include "mlpsweep/sweep/workload.hpp"

#include "mlpsweep/base/digest.hpp"

namespace mlpsweep {

std::int64_t identify(const Config& config, const Unit& unit) {
  const std::array place{unit.split, unit.fold, unit.seed};
  return static_cast<std::int64_t>(
      digest(std::as_bytes(std::span(place)), static_cast<std::uint64_t>(config.id)) >> 1);
}

}  // namespace mlpsweep
