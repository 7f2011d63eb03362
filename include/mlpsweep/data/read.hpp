#pragma once

#include <string>

#include "mlpsweep/data/table.hpp"

namespace mlpsweep {

// The reader's settings as the user typed them. An empty one is guessed from the file.
struct ReadOptions {
  std::string target;
  std::string ignore;
  std::string categorical;
  std::string numeric;
  std::string group;
  std::string part;  // The NAME of `split = column:NAME`.
  std::string time;  // A split that follows time: `time` or `time:COLUMN`.
  std::string task;
  std::string header;
  std::string separator;
  std::string decimal;
  std::string missing;
  std::string encoding;
};

// How a results file says that its table was read.
struct StoredReading {
  std::string outline;      // From `outline`. Files of format 1 have none,
  std::string description;  // and then the reading is recovered from what `describe` printed.
};

// Delimited text, ARFF, either of them gzipped, or numeric matrices in HDF5. A `stored` reading
// takes the place of every guess about rows and columns. Throws InputError.
Table read_table(const std::string& path, const ReadOptions& options,
                 const StoredReading* stored = nullptr);

// The table's schema as text, for a StoredReading. It holds no cell of the table: it says how each
// column's labels are matched, and they are collected again from the file.
std::string outline(const Table& table);

// Of a file's bytes, as Table::file_digest is. Throws InputError.
std::uint64_t digest_of_file(const std::string& path);

}  // namespace mlpsweep
