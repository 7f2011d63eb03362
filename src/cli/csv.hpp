#pragma once

#include <string>
#include <string_view>

namespace mlpsweep::cli {

// A cell that a spreadsheet will not run: text that it would take for a formula gets a ' before it.
std::string csv_text(std::string_view text);

// The shortest spelling that reads back exactly; nothing for NaN.
void append_csv_number(double value, std::string& line);

}  // namespace mlpsweep::cli
