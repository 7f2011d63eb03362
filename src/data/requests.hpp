#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mlpsweep/data/read.hpp"
#include "text_rows.hpp"

namespace mlpsweep::data {

// What is settled of a column before its cells are seen. Flags give only a role and a kind.
struct ColumnRequest {
  std::optional<Role> role;
  std::optional<Kind> kind;
  std::optional<Match> match;
  double no_reading = no_value;
  bool has_na_label = false;  // "NA" is a label here, not a missing value.
  std::string note;
  bool is_described = false;  // A description of format 1 has a line for it.
};

// The user's flags, and any stored reading, as they bear on one table. The rest is inferred.
struct Requests {
  std::vector<ColumnRequest> columns;
  std::vector<size_t> targets;  // Never empty.
  std::optional<Task> task;
  std::optional<Dependence> dependence;
  std::optional<size_t> closing_rows;
  bool is_target_guessed = false;
  bool is_timed = false;       // Folds are to follow time, and `dependence` may name its column.
  bool is_recalled = false;    // There is a stored reading.
  bool is_format_1 = false;    // It was recovered from the description in a file of format 1.
  size_t hidden_left_out = 0;  // Left-out columns that such a description counts but does not name.
};

Requests resolve_requests(const ReadOptions& options, const Heading& heading,
                          const std::string& path);

// Adds a stored reading to what the flags settle. Throws InputError if it does not fit the table.
void recall(const StoredReading& stored, const Heading& heading, const std::string& path,
            Requests& requests);

// The names that the settings use, which a header must therefore hold.
Expected expected_by(const ReadOptions& options);

}  // namespace mlpsweep::data
