#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mlpsweep/select/scoreboard.hpp"

// The decisions between a search's rounds. Each is a function of finished results alone.
namespace mlpsweep {

using Entrants = std::vector<std::int32_t>;  // Places among a job's configs.

// Those whose scores on the first `folds` folds are finite, by their loss there, least first.
Entrants ranked(const Scoreboard& board, const Entrants& entrants, size_t folds);

// Those that deserve the other folds, judged on the first `folds`: the best `leaders`, and any that
// is smaller than all that are better, unless the very best has clearly beaten them.
Entrants promising(const Scoreboard& board, std::span<const Config> configs,
                   const Entrants& entrants, size_t folds, size_t leaders);

// The smallest finalist whose loss is within one standard error of the winner's, who comes first.
std::int32_t smallest_as_good(const Scoreboard& board, std::span<const Config> configs,
                              const Entrants& finalists);

// What a model may be: any one of the finalists, or the mean of any of the first `pool`.
std::vector<Blend> blends_of(const Entrants& finalists, size_t pool);

// The blend with the least loss over all folds; of equals, the first.
Blend best_blend(const Scoreboard& board, std::span<const Blend> blends);

}  // namespace mlpsweep
