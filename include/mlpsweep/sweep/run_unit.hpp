#pragma once

#include <stop_token>

#include "mlpsweep/sweep/prepared_rows.hpp"
#include "mlpsweep/sweep/result.hpp"

namespace mlpsweep {

// Trains one net. Divergence is a result; being asked to stop throws Interrupted. The prepared
// rows change only in what they cache.
Result run_unit(const Recipe& recipe, PreparedRows& prepared, const Keep& keep,
                const std::stop_token& interrupt);

}  // namespace mlpsweep
