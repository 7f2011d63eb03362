#pragma once

#include <unordered_map>
#include <vector>

#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/store/results.hpp"

namespace mlpsweep {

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
