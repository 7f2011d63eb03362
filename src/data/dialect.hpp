#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cell.hpp"
#include "record.hpp"

// How delimited text is spelt, from its first records.
namespace mlpsweep::data {

char parse_separator(std::string_view option);
char guess_separator(std::string_view text, bool ends_file);

// The number of cells that most records have.
size_t usual_width(std::span<const Record> records);

// `first_line` is that of the first record. `option` is the user's decimal mark, if any, and
// `known_marks` the separator and decimal mark of a file from the same source.
NumberStyle guess_number_style(std::span<const Record> records, char separator,
                               std::string_view option, std::string_view known_marks,
                               const std::string& path, size_t first_line);

}  // namespace mlpsweep::data
