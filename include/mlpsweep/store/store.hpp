#pragma once

#include <optional>
#include <vector>

#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/store/inbox.hpp"
#include "mlpsweep/store/output.hpp"

namespace mlpsweep {

// Decides when one launch's results are saved, and when the parts are merged. It works only when it
// is called, and a merge takes many short calls, so that its caller can go on serving the workers.
class Store {
 public:
  // `found` is what the output held at the start.
  Store(Output& output, Inbox& inbox, std::span<const Reader> found);

  // These write the waiting results as a part: if a second has passed, if much is waiting, or now.
  void save_if_due();
  void save_if_full();
  void save();
  // Like save(), but it writes even if no result is waiting. That records the launch, and where its
  // tables now are.
  void write_part();

  // Goes on with a merge, or begins one if parts are many, the file lags far behind them, or that
  // would cost little time. True if the merge has more to do.
  bool tidy();

  // How long finish() would take, and how much of that time is due to what earlier launches left on
  // disk.
  double seconds_to_finish() const;
  double inherited_seconds() const { return inherited_effort_ * seconds_per_effort_; }

  // Merges everything into the results file, which is left untouched if nothing is new. After
  // `seconds` it gives up and returns false, and the parts stay on disk.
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
  // Tier 0 lists fresh parts, and tier n + 1 those that were made by merging a full tier n.
  std::vector<Output::Paths> tiers_;
  double inherited_effort_;
  double effort_on_disk_;
  double effort_at_merge_;
  double seconds_per_effort_;
  double saving_seconds_ = 0;  // Since the last call of tidy().
  double merging_seconds_ = 0;
  std::optional<Steps> merge_;
};

}  // namespace mlpsweep
