#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "mlpsweep/sweep/config.hpp"
#include "mlpsweep/sweep/source.hpp"
#include "mlpsweep/train/trace.hpp"

namespace mlpsweep {

// One net to train.
struct Unit {
  std::int32_t config = 0;
  std::int32_t split = -1;
  std::int32_t fold = -1;
  std::int32_t seed = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 that the compiler compares with.
  auto operator<=>(const Unit&) const = default;
};

// Whether a unit's result includes its trained nets. Files do not store a unit's nets, so
// `if_trained` gives none for a unit that a file already holds, and `always` trains such a unit
// again.
enum class KeepNets : std::int8_t { none, if_trained, always };

// What a unit should leave beside its row of /runs.
struct Keep {
  Trace trace = Trace::none;
  bool test_outputs = false;
  KeepNets nets = KeepNets::none;
};

// The tables and configs that units refer to by number, and what to keep of each unit.
struct Workload {
  std::vector<Source> sources;
  std::vector<Config> configs;
  Keep keep;

  const Config& config_of(const Unit& unit) const {
    return configs[static_cast<size_t>(unit.config)];
  }
  const Source& source_of(const Config& config) const {
    return sources[static_cast<size_t>(config.dataset)];
  }
};

// A unit's id. It is never negative, and is the same in every file and launch.
std::int64_t identify(const Config& config, const Unit& unit);

}  // namespace mlpsweep
