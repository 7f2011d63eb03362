#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "mlpsweep/base/machine.hpp"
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

// One launch's results as they come, until they are taken to be saved.
class Inbox {
 public:
  explicit Inbox(Launch launch) : launch_(std::move(launch)) {}

  Launch& launch() { return launch_; }

  // It copies what it needs of the workload.
  void add(const Workload& workload, Result result);
  std::int32_t add(const Dataset& dataset);

  bool empty() const { return waiting_.empty(); }
  double bytes() const { return bytes_; }
  double effort() const { return effort_; }

  // Returns what is waiting, and leaves the inbox empty. The catalog has only the configs in use,
  // since a grid may have a million.
  Results take();

 private:
  Launch launch_;
  Stopwatch since_start_;
  std::vector<Dataset> datasets_;
  std::vector<Config> configs_;
  std::unordered_map<std::int64_t, std::int32_t> places_;  // In configs_, by id.
  std::vector<Result> waiting_;
  double bytes_ = 0;
  double effort_ = 0;
};

}  // namespace mlpsweep
