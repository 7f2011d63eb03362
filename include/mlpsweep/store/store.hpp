#pragma once

#include <optional>
#include <vector>

#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/store/output.hpp"

namespace mlpsweep {

// Decides when one launch's results are saved, and when the parts are merged. It works only when it
// is called, and a merge takes many short calls, so that its caller can go on serving the workers.
class Store {
 public:
  // `found` is what the output held at the start.
  Store(Output& output, Inbox& inbox, std::span<const Reader> found);

  // Writes a part if a second has passed or much is waiting.
  void save_if_due();
  void save_if_full();
  void save();
  // Also if no result is waiting: a part holds the launch, and where the workload's tables are.
  void write_part();

  // Goes on with a merge, or begins one if parts are many, the file lags far behind them, or that
  // would cost little time. True if the merge has more to do.
  bool tidy();

  // How long finish() would take, and how much of that is owed to earlier launches.
  double seconds_to_finish() const;
  double inherited_seconds() const { return inherited_effort_ * seconds_per_effort_; }

  // Leaves the one file, which is as it was if nothing is new. After `seconds` it gives up and
  // returns false, and the parts stay.
  bool finish(const std::optional<Answer>& answer, double seconds = INFINITY);

 private:
  bool is_merge_due() const;
  Steps merge_all();
  Steps merge_tier(size_t tier);

  Output& output_;
  Inbox& inbox_;
  Stopwatch since_save_;
  Stopwatch since_merge_;
  bool has_file_;
  std::vector<Output::Paths> tiers_;  // Parts, by how often they were merged.
  double inherited_effort_;
  double effort_on_disk_;
  double effort_at_merge_;
  double seconds_per_effort_;
  double saving_seconds_ = 0;  // Since the last call of tidy().
  double merging_seconds_ = 0;
  std::optional<Steps> merge_;
};

}  // namespace mlpsweep
