#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "cell.hpp"
#include "record.hpp"

// How delimited text is spelt, from its first records.
namespace mlpsweep::data {

char parse_separator(std::string_view option);
char guess_separator(std::string_view text, bool is_whole);

bool is_comment(const Record& record);

// The number of cells that most records have.
std::size_t usual_width(std::span<const Record> records);

// `first_line` is that of the first record. `option` is the user's decimal mark, if any, and
// `familiar` the separator and decimal mark of a file from the same source.
NumberStyle guess_number_style(std::span<const Record> records, char separator,
                               std::string_view option, std::string_view familiar,
                               const std::string& path, std::size_t first_line);

}  // namespace mlpsweep::data
