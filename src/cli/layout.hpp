#pragma once

#include <string>
#include <vector>

#include "mlpsweep/data/table.hpp"

// Text for a terminal.
namespace mlpsweep::cli {

using Cells = std::vector<std::vector<std::string>>;

// Indented lines of right-aligned columns, but for the first `left` columns.
std::string align(const Cells& rows, size_t left = 0);

std::string figure(double value);  // Three digits or so; "-" for NaN.
std::string error_text(double error, Task task);

}  // namespace mlpsweep::cli
