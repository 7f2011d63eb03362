#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mlpsweep/select/scoreboard.hpp"

// The decisions between a search's rounds. Each is a function of finished results alone.
namespace mlpsweep {

using Entrants = std::vector<std::int32_t>;  // Places among a workload's configs.

// Those whose scores on the first `folds` folds are finite, by their loss there, least first.
Entrants ranked(const Scoreboard& board, const Entrants& entrants, size_t folds);

// Those that deserve the other folds, judged on the first `folds`: the best `leaders`, and any that
// is smaller than all that are better, unless the very best has clearly beaten them.
Entrants promising(const Scoreboard& board, std::span<const Config> configs,
                   const Entrants& entrants, size_t folds, size_t leaders);

// The smallest finalist whose loss is within one standard error of the winner's, who comes first.
std::int32_t smallest_as_good(const Scoreboard& board, std::span<const Config> configs,
                              const Entrants& finalists);

// What a search's model may be.
struct Candidate {
  Blend blend;
  double handicap = 1;  // A factor on its loss.

  std::vector<Score> scores(const Scoreboard& board) const;  // On all folds.
};

// Any one of the finalists, or the mean of any of the first `pool`.
std::vector<Candidate> blends_of(const Entrants& finalists, size_t pool);

// The one with the least loss; of equals, the first.
const Candidate& best_of(const Scoreboard& board, std::span<const Candidate> candidates);

}  // namespace mlpsweep
