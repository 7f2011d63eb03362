#pragma once

#include "mlpsweep/sweep/prepared_rows.hpp"

namespace mlpsweep {

// Moves the features of each column with many labels to the end of the encoding, as plain zeros and
// ones, and lists which of them each row has. Sets `inputs` to the count of the other features.
void set_up_lookups(PreparedRows& prepared);

}  // namespace mlpsweep
