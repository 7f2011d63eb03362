#pragma once

#include <span>
#include <string>
#include <vector>

namespace mlpsweep {

struct Gathered {
  size_t units = 0;
  std::vector<std::string> notices;
};

// Merges results files into `output`, in memory that does not grow with their number. The output
// gets the model of the first that has one. Throws an InputError, and changes nothing, if a file is
// not sound or they ran on different contents of one data file.
Gathered gather(std::span<const std::string> inputs, const std::string& output);

}  // namespace mlpsweep
