#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "mlpsweep/base/matrix.hpp"

namespace mlpsweep {

// How far one row's outputs double back from one epoch to the next: the smaller of two successive
// moves when they have opposite signs, averaged over outputs and over the last 20 or so epochs.
// Outputs that flip between 0 and 1 score 1, and outputs that move steadily score 0 at any speed.
class Oscillation {
 public:
  template <class T>
  void add(View<const T> outputs) {
    history_.resize(outputs.rows);
    double sum = 0;
    for (size_t k = 0; k < outputs.rows; ++k) {
      auto& [last, last_move] = history_[k];
      const double move = epochs_ == 0 ? 0 : outputs[k][0] - last;
      sum += move * last_move < 0 ? std::min(std::abs(move), std::abs(last_move)) : 0;
      history_[k] = {outputs[k][0], move};
    }
    if (++epochs_ < 3) return;
    value_ += (sum / static_cast<double>(outputs.rows) - value_) / std::min(epochs_ - 2, 20);
  }

  double value() const { return value_; }

 private:
  struct Past {
    double output = 0;
    double move = 0;
  };

  std::vector<Past> history_;
  int epochs_ = 0;
  double value_ = 0;
};

}  // namespace mlpsweep
