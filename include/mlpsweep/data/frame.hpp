#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "mlpsweep/data/stream.hpp"

namespace mlpsweep {

// A column that is already in memory. Its type is not guessed again, and its values are copied.
struct FrameColumn {
  enum class Type {
    numbers,  // NaN is missing.
    labels,   // Indices into `labels`; NaN or a negative index is missing.
    dates,    // Seconds since 1970; NaN is missing.
  };

  std::string name;
  Type type = Type::numbers;
  const double* values = nullptr;
  std::ptrdiff_t stride = 1;        // From one row's value to the next, in doubles.
  std::vector<std::string> labels;  // UTF-8, in any order.
};

// A table in memory, such as a DataFrame.
struct Frame {
  std::string name = "the table";  // Stands for a path in messages.
  size_t rows = 0;
  std::vector<FrameColumn> columns;
  bool has_names = true;  // If not, columns are called 1, 2, ... and matched by position.
};

// Gives the same schema, digest and values as the frame's CSV would, except that a label such as
// "NA" is not missing unless `options` lists it. Throws InputError.
Table read_table(const Frame& frame, const ReadOptions& options,
                 const StoredReading* stored = nullptr);

// New rows under a stored schema, all of them, as RowStream reads a block. Throws InputError.
Table read_rows(const Frame& frame, const Schema& schema, Targets targets = Targets::skip);

}  // namespace mlpsweep
