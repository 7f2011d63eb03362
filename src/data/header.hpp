#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "record.hpp"

namespace mlpsweep::data {

// What the caller knows of a file before it is read, as folded text.
struct Expected {
  std::unordered_set<std::string> names;
  std::unordered_set<std::string> labels;
  std::string marks;  // Those of a file like it, as in Schema.
  // These are new rows for a schema, whose names and labels tell a header from a row.
  bool is_schema = false;
  bool has_numbers = false;  // The schema has an input of numbers.
};

// Where a table starts among a file's first records.
struct Start {
  std::size_t record = 0;  // The header, or else the first row. Titles lie before it.
  std::size_t width = 0;
  std::size_t empty_columns =
      0;  // At the end. They lie beyond that width, except in new rows with no header.
  bool has_header = false;
  bool is_doubtful = false;        // That record may as well be a header as a row.
  std::vector<std::string> names;  // The header's cells, one for each column.
};

// At least one of `records` must have a filled cell.
Start find_start(std::span<const Record> records, char separator, std::optional<bool> has_header,
                 const Expected& expected);

}  // namespace mlpsweep::data
