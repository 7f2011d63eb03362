#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "record.hpp"

namespace mlpsweep::data {

// What is known of a column's cells before they are read.
enum class Declared {
  nothing,
  some_words,  // The first rows have words, so the numbers among them may be labels too.
  numbers,
  labels,  // From a list, to be taken as they stand.
  words,   // Text, even where it spells a number.
  dates,
};

// What a file says of its columns before its first row.
struct Heading {
  std::vector<std::string> names;  // Distinct. Without a header, numbers from 1.
  std::vector<Declared> declared;  // Empty if it says nothing.
  bool has_header = true;
  size_t empty_columns = 0;  // Of the last ones, in new rows with no header.

  void make_names_distinct();  // Names the unnamed, and numbers the repeats of a name.
};

// What the caller knows of a file before it is read, as folded text.
struct Expected {
  std::unordered_set<std::string> names;
  std::unordered_set<std::string> labels;
  std::string marks;  // The training file's, as in Schema.
  // These are new rows for a schema, whose names and labels tell a header from a row.
  bool is_schema = false;
  bool has_numbers = false;  // The schema has an input of numbers.
};

// Where a table starts among a file's first records.
struct Start {
  size_t record = 0;                     // The header, or else the first row. Titles lie before it.
  Heading heading{.has_header = false};  // Its names are not yet distinct.
  bool is_doubtful = false;              // That record may as well be a header as a row.
};

// At least one of `records` must have a filled cell.
Start find_start(std::span<const Record> records, char separator, std::optional<bool> has_header,
                 const Expected& expected);

}  // namespace mlpsweep::data
