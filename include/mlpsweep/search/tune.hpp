#pragma once

#include <optional>

#include "mlpsweep/search/lineup.hpp"
#include "mlpsweep/select/answer.hpp"
#include "mlpsweep/sweep/runner.hpp"

namespace mlpsweep {

// Searches in rounds, and makes a model of the nets that won. Nothing if the runner was stopped.
// If `stored` is the answer of this very search, it is returned, and no net is trained again.
std::optional<Answer> tune(Runner& runner, const Tuning& tuning, std::optional<Answer> stored = {});

}  // namespace mlpsweep
