#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "mlpsweep/study/study.hpp"

namespace mlpsweep::python {

// What a long call shares with the Python thread that waits for it. The call never enters Python,
// so it needs neither the GIL nor a signal handler.
class Watch {
 public:
  void stop() { is_stopped_ = true; }
  bool is_stopped() const { return is_stopped_; }

  void show(const Progress& progress) {
    const std::scoped_lock lock(mutex_);
    progress_ = progress;
  }

  Progress progress() const {
    const std::scoped_lock lock(mutex_);
    return progress_;
  }

  // These are for after the call.
  std::vector<std::string> warnings;
  std::string reading;  // What was understood of the table.

 private:
  std::atomic<bool> is_stopped_ = false;
  mutable std::mutex mutex_;
  Progress progress_;
};

}  // namespace mlpsweep::python
