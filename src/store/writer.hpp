#pragma once

#include <optional>

#include "mlpsweep/h5/records.hpp"
#include "mlpsweep/store/results.hpp"

namespace mlpsweep {

// The lengths of a file's long tables. Datasets cannot grow, so these must be known before writing.
struct Extent {
  size_t runs = 0;
  size_t curve_points = 0;
  size_t test_outputs = 0;
};

// Fills a new file. It takes results in the order of their units, numbered as in the catalog.
class Writer {
 public:
  Writer(const h5::File& file, const Catalog& catalog, const Extent& extent);

  void add(const Result& result);
  void finish(const std::optional<Answer>& answer);

 private:
  const h5::File& file_;
  h5::TableWriter<RunRow> runs_;
  h5::TableWriter<CurvePoint> traces_;
  std::optional<h5::TableWriter<TestOutput>> outputs_;
  std::optional<h5::Group> details_;
  Summariser summariser_;
};

void write_results(const h5::File& file, const Results& results,
                   const std::optional<Answer>& answer);

// Orders the copies of one unit. A file keeps one that did not fail, and then the one with the
// fullest trace.
auto worth(const auto& run) { return std::pair{run.stop != Stop::failed, run.trace}; }

}  // namespace mlpsweep
