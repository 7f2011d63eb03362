#pragma once

#include "mlpsweep/data/table.hpp"
#include "requests.hpp"
#include "sheet.hpp"

namespace mlpsweep::data {

// Gives each column but the targets its role and kind, and turns its cells into values.
void settle_roles(Sheet& sheet, const Requests& requests, Table& table);

}  // namespace mlpsweep::data
