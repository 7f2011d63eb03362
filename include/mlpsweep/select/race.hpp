#pragma once

#include <span>
#include <string>
#include <vector>

#include "mlpsweep/select/scoreboard.hpp"

// The decisions between a search's rounds. Each is a function of finished results alone.
namespace mlpsweep {

using Entrants = std::vector<std::int32_t>;  // Places among a job's configs.

// Those whose scores on the first `folds` folds are finite, by their loss there, least first.
Entrants ranked(const Scoreboard& board, const Entrants& entrants, size_t folds);

// Those that deserve the other folds, judged on the first `folds`: the few best, and the best of
// each lesser width, unless the leader has clearly beaten them.
Entrants promising(const Scoreboard& board, std::span<const Config> configs,
                   const Entrants& entrants, size_t folds);

// The narrowest finalist whose loss is within one standard error of the winner's, who comes first.
std::int32_t smallest_as_good(const Scoreboard& board, std::span<const Config> configs,
                              const Entrants& finalists);

struct Edges {
  std::vector<Config> beyond;  // The winner, one step past each edge that it lies on.
  std::string at_bound;        // The settings where that step is not allowed.
};

// Width, rate and decay have edges, where the entrants have more than one value of them.
Edges find_edges(std::span<const Config> configs, const Entrants& entrants, const Config& winner);

}  // namespace mlpsweep
