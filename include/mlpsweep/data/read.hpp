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
  std::string task;
  std::string header;
  std::string separator;
  std::string decimal;
  std::string missing;
  std::string encoding;
};

// Delimited text, ARFF, either of them gzipped, or numeric matrices in HDF5. Throws InputError.
Table read_table(const std::string& path, const ReadOptions& options);

}  // namespace mlpsweep
