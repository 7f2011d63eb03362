#pragma once

#include <span>
#include <string>
#include <vector>

#include "mlpsweep/select/answer.hpp"
#include "mlpsweep/select/race.hpp"

namespace mlpsweep {

// How a search ended. Each list holds configs with finite scores on every fold, best first.
struct Standings {
  Entrants nets;
  Entrants linear;
  Entrants rule;
  std::vector<Candidate> candidates;  // All that the model might have been.
  Blend model;
  std::string at_bound;  // Settings whose best value the search could not go beyond.
};

// Fills in all of a selection that follows from the scores.
Selection judge(const Scoreboard& board, std::span<const Config> configs,
                const Standings& standings);

// A blend's outputs for the first shuffle's test rows, with their targets: /predictions.
std::vector<Array> out_of_fold_arrays(const Scoreboard& board, const Blend& blend);

}  // namespace mlpsweep
