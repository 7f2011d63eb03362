#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/store/output.hpp"

namespace mlpsweep {

// Takes one launch's results as they come, and decides when to save and when to merge them.
class Store {
 public:
  // The job may gain configs meanwhile.
  Store(Output& output, const Job& job, Launch launch);

  const Launch& launch() const { return launch_; }
  void plan(size_t units, size_t still_to_run) {
    launch_.units_planned += static_cast<std::int64_t>(units);
    launch_.units_left += static_cast<std::int64_t>(still_to_run);
  }

  void add(Result result);

  // Writes a part if a second has passed or much is waiting. It may be called from a tick.
  void save_if_due();
  void save();
  // Also if no result is waiting: a part holds the launch, and where the job's tables are.
  void write_part();

  // Merges, if parts are many, the file lags far behind them, or that would cost little time.
  void tidy(const Tick& tick);
  double expected_merge_seconds() const;

  // Leaves the one file. If nothing is new, it leaves that file as it was.
  void finish(const std::optional<Answer>& answer = {});

 private:
  void write_waiting(const h5::File& file, const std::optional<Answer>& answer);
  bool is_merge_due() const;
  void merge_all(const std::optional<Answer>& answer, const Tick& tick);

  Output& output_;
  const Job& job_;
  Launch launch_;
  Stopwatch since_start_;
  Stopwatch since_save_;
  Stopwatch since_merge_;
  std::vector<Result> waiting_;
  size_t waiting_bytes_ = 0;
  bool has_file_;
  std::vector<std::vector<std::filesystem::path>> tiers_;  // Parts, by how often they were merged.
  double bytes_on_disk_;
  double bytes_at_merge_;
  double merge_seconds_per_byte_;
};

}  // namespace mlpsweep
