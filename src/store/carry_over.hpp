#pragma once

#include "mlpsweep/base/steps.hpp"
#include "mlpsweep/h5/file.hpp"
#include "mlpsweep/store/reader.hpp"

namespace mlpsweep {

// Gives the rewrite of a results file what a merge does not copy: whatever other programs have
// added to the old file, and its answer, exactly as it was stored, unless there is a new one.
Steps carry_over(const Reader& old, const h5::File& rewrite);

}  // namespace mlpsweep
