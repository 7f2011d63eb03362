#pragma once

#include <span>
#include <vector>

#include "mlpsweep/select/answer.hpp"
#include "mlpsweep/select/scoreboard.hpp"

// What can be learnt by running a finished search's nets on a sample of the scored rows.
namespace mlpsweep {

// For each of the board's folds, the nets that it scored.
using FoldMembers = std::span<const std::vector<Member>>;

// How much the loss rises when a column's cells are shuffled among out-of-fold rows, largest first.
// A table with very many columns lists only those that its nets weigh most.
std::vector<Importance> importance_of_columns(const Scoreboard& board, FoldMembers members);

// A mean of nets errs less than they do one by one, by as much as they disagree (Krogh and Vedelsby
// 1995), and no row is left to measure that on. This is an upper estimate of the share of the
// squared error that it saves: it takes a fold's whole distance from the other folds' nets, which
// trained on its rows, for disagreement.
double most_gain_from_averaging(const Scoreboard& board, FoldMembers members);

}  // namespace mlpsweep
