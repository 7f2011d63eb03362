#pragma once

#include <string>

#include "mlpsweep/store/overview.hpp"

namespace mlpsweep::cli {

// For each contest, maps of width by rate where the grid has both, and a list of the other configs.
// Empty if the file has no ranked config.
std::string overview_text(const Overview& overview);

}  // namespace mlpsweep::cli
