#pragma once

#include "trials.hpp"
#include "verdict.hpp"

namespace mlpsweep {

// Runs the lineup in rounds: all configs on the first folds, the promising ones on the rest, and
// the model's with more seeds. Each round depends on finished results alone, so the standings are
// the same at any rank count and after any interruption. Throws SearchStopped, or an InputError if
// every net diverges.
Standings run_races(Trials& trials, const Lineup& lineup);

}  // namespace mlpsweep
