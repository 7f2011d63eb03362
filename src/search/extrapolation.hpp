#pragma once

#include "mlpsweep/model/model.hpp"

namespace mlpsweep {

// An allowance, as a mean squared error, for new rows that lie beyond the table's range.
//
// About one new row in `rows` lies beyond each end of each numeric column. The folds hold too few
// such rows to show how far wrong a net goes there, and where there is little noise they make most
// of its error. So the model is taken to be wrong there by as much as it bends away from its own
// trend.
double error_beyond_range(const Table& table, const Model& model);

}  // namespace mlpsweep
