#pragma once

#include <span>

#include "mlpsweep/model/noise.hpp"
#include "mlpsweep/select/scoreboard.hpp"

namespace mlpsweep {

// Learns from a regression's out-of-fold `outputs` where its errors are large.
Noise fit_noise(const Scoreboard& board, std::span<const double> outputs);

}  // namespace mlpsweep
