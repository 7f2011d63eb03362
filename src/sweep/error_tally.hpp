#pragma once

#include <algorithm>
#include <cmath>

#include "mlpsweep/encode/encoding.hpp"
#include "mlpsweep/net/rows.hpp"

namespace mlpsweep {

// The share misclassified, or the root mean squared error in the targets' units, over blocks.
class ErrorTally {
 public:
  ErrorTally(Task task, const Encoding& encoding) : task_(task), targets_(encoding.outputs) {}

  template <class T>
  void add(View<const T> outputs, View<const T> targets) {
    for (size_t row = 0; row < targets.rows; ++row) {
      sum_ += task_ == Task::classify ? mistakes(outputs, targets[row], row)
                                      : mean_square(outputs, targets[row], row);
    }
    rows_ += static_cast<double>(targets.rows);
  }

  double value() const {
    if (rows_ == 0) return NAN;
    return task_ == Task::classify ? sum_ / rows_ : std::sqrt(sum_ / rows_);
  }

 private:
  template <class T>
  static double mistakes(View<const T> outputs, const T* target, size_t row) {
    size_t chosen = 0;
    T largest = outputs[0][row];
    for (size_t k = 1; k < outputs.rows; ++k) {
      const bool is_larger = outputs[k][row] > largest;
      chosen = is_larger ? k : chosen;
      largest = is_larger ? outputs[k][row] : largest;
    }
    return target[chosen] == 1 && std::isfinite(largest) ? 0 : 1;
  }

  template <class T>
  double mean_square(View<const T> outputs, const T* target, size_t row) const {
    double sum = 0;
    for (size_t k = 0; k < outputs.rows; ++k) {
      const Feature& feature = targets_[k];
      const double error =
          std::isfinite(feature.high)
              ? feature.decode(outputs[k][row]) - (target[k] * feature.spread + feature.centre)
              : (outputs[k][row] - target[k]) * feature.spread;
      sum += error * error;
    }
    return sum / static_cast<double>(outputs.rows);
  }

  Task task_;
  std::span<const Feature> targets_;
  double sum_ = 0;
  double rows_ = 0;
};

}  // namespace mlpsweep
