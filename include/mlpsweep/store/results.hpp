#pragma once

#include <optional>
#include <vector>

#include "mlpsweep/select/answer.hpp"
#include "mlpsweep/select/summary.hpp"
#include "mlpsweep/store/catalog.hpp"

namespace mlpsweep {

// What a results file holds, in memory and in the file's order.
struct Results {
  Catalog catalog;
  std::vector<Result> units;  // Each once, without its nets.

  std::vector<Summary> summary() const;
};

// Writes the ordinary file, or adds to the one that is there. Throws InputError.
void save(const Results& results, const std::string& path,
          const std::optional<Answer>& answer = {});

// "Effort" estimates the time that writing takes, as the number of plain bytes that would take as
// long. A unit's details are dozens of HDF5 objects, which take far longer than their size
// suggests.
inline constexpr double effort_of_details = 1e6;
double effort_of(const Result& result);

}  // namespace mlpsweep
