#pragma once

#include <cstddef>
#include <string>
#include <vector>

// Text for a terminal.
namespace mlpsweep {

using Cells = std::vector<std::vector<std::string>>;

// Indented lines of right-aligned columns, but for the first `left` columns.
std::string align(const Cells& rows, std::size_t left = 0);

std::string figure(double value);  // Three digits or so; "-" for NaN.

}  // namespace mlpsweep
