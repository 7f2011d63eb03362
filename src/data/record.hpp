#pragma once

#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

#include "limits.hpp"

namespace mlpsweep::data {

inline constexpr char any_blanks = ' ';  // As a separator: a run of spaces and tabs.

// One row of delimited text. Its cells, without blanks at their ends, are views of that text, or of
// `unescaped`.
struct Record {
  std::vector<std::string_view> cells;  // None for a blank line.
  std::forward_list<std::string> unescaped;
  size_t bytes = 0;
  size_t lines = 0;
  bool has_open_quote = false;
  bool has_text_after_quote = false;  // Such a cell is taken as it stands, quotes and all.

  size_t filled() const;  // Cells that are not empty.
  bool is_comment() const;
  bool has_content() const { return filled() > 0 && !is_comment(); }
  bool fits(size_t width) const;  // It has that many cells, and then only empty ones.
};

// Splits off the record that `text` starts with, as RFC 4180 has it. False if there is none, or if
// it may go on in text that is still to come. Cells past the limit on columns are left out.
bool split_record(std::string_view text, bool ends_file, char separator, Record& record);

// The first records of `text`, blank lines too: enough to guess from.
std::vector<Record> sample_records(std::string_view text, bool ends_file, char separator);

}  // namespace mlpsweep::data
