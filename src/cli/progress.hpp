#pragma once

#include <string>

#include "mlpsweep/study/study.hpp"

namespace mlpsweep::cli {

// On a terminal, one line that is redrawn; in a log, plain lines at ever longer intervals.
class ProgressLine {
 public:
  ProgressLine();

  void show(const Progress& progress);
  void clear();

 private:
  bool on_terminal_;
  bool drawn_ = false;
  Stopwatch clock_;
  double next_seconds_;
};

}  // namespace mlpsweep::cli
