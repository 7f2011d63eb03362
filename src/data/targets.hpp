#pragma once

#include "mlpsweep/data/table.hpp"
#include "requests.hpp"
#include "sheet.hpp"

namespace mlpsweep::data {

// Sets the table's task and its target columns, and drops the sheet's rows that have no target.
void settle_targets(Sheet& sheet, const Requests& requests, Table& table);

}  // namespace mlpsweep::data
