#pragma once

#include "mlpsweep/select/answer.hpp"
#include "mlpsweep/select/race.hpp"

namespace mlpsweep {

// The configs of a finished search that have finite scores on every fold, best first.
struct Finalists {
  Entrants nets;
  Entrants linear;
  Entrants rule;
  std::int32_t winner_seeds = 0;  // The winner has run this many on each fold.
};

// Fills in all of a selection that follows from the scores.
Selection judge(const Scoreboard& board, std::span<const Config> configs,
                const Finalists& finalists);

// A config's outputs for the first shuffle's test rows, with their targets: /predictions.
std::vector<Array> out_of_fold_arrays(const Scoreboard& board, std::int32_t config);

}  // namespace mlpsweep
