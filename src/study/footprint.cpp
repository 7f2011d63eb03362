#include "mlpsweep/study/footprint.hpp"

#include <algorithm>

#include "mlpsweep/sweep/estimate.hpp"

namespace mlpsweep {
namespace {

// What a file holds beside its units' own results.
constexpr double bytes_per_file = 120e3;
constexpr double bytes_per_config = 600;
constexpr double bytes_per_row_number = 8;

std::vector<double> count_by_config(const Workload& workload, std::span<const Unit> units) {
  std::vector<double> counts(workload.configs.size());
  for (const Unit& unit : units) ++counts[static_cast<size_t>(unit.config)];
  return counts;
}

}  // namespace

Footprint footprint(const Workload& workload, std::span<const Unit> units) {
  Footprint need{.least_file_bytes = bytes_per_file, .file_bytes = bytes_per_file};
  const std::vector<double> counts = count_by_config(workload, units);
  for (size_t i = 0; i < counts.size(); ++i) {
    const Estimate size = estimate(workload.configs[i], workload);
    if (size.memory_bytes > need.worker_bytes) need.largest = &workload.configs[i];
    need.worker_bytes = std::max(need.worker_bytes, size.memory_bytes);
    const double tables = counts[i] > 0 ? bytes_per_config + counts[i] * bytes_per_row_number : 0;
    need.least_file_bytes += tables + counts[i] * size.least_file_bytes;
    need.file_bytes += tables + counts[i] * size.file_bytes;
  }
  for (const Source& source : workload.sources) {
    if (source.table.values)
      need.table_bytes +=
          static_cast<double>(source.table.rows * source.table.width * sizeof(double));
  }
  return need;
}

}  // namespace mlpsweep
