#pragma once

#include <optional>
#include <string>

#include "mlpsweep/study/study.hpp"

namespace mlpsweep {

// The sweep that a search starts from: the user's settings, over defaults that suit the table.
// Throws InputError.
Sweep make_tuning_sweep(Design design);

// Searches in rounds, and refits the winner. Nothing if the study stopped with work left.
std::optional<Answer> tune(Study& study, Sweep& sweep);

}  // namespace mlpsweep
