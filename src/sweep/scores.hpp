#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "mlpsweep/data/encoding.hpp"
#include "mlpsweep/net/pass.hpp"

// Tallies over the blocks of a finished net's forward pass.
namespace mlpsweep {

// The share misclassified, or the root mean squared error in the targets' units.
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
    for (size_t k = 1; k < outputs.rows; ++k)
      chosen = outputs[k][row] > outputs[chosen][row] ? k : chosen;
    return target[chosen] == 1 && std::isfinite(outputs[chosen][row]) ? 0 : 1;
  }

  template <class T>
  double mean_square(View<const T> outputs, const T* target, size_t row) const {
    double sum = 0;
    for (size_t k = 0; k < outputs.rows; ++k) {
      const double error = (outputs[k][row] - target[k]) * targets_[k].spread;
      sum += error * error;
    }
    return sum / static_cast<double>(outputs.rows);
  }

  Task task_;
  std::span<const Feature> targets_;
  double sum_ = 0;
  double rows_ = 0;
};

// The share of hidden outputs that lie within 1% of the activation's range from one of its bounds.
// A relu is off for many rows by design, so there it is the share of neurons that are off for all.
template <class T>
class SaturationTally {
 public:
  explicit SaturationTally(const Architecture& net)
      : net_(net),
        highest_(net.activation == Activation::relu ? net.hidden * net.hidden_layers : 0) {}

  void add(const Pass<T>& pass) {
    const T centre = net_.activation == Activation::logistic ? T{0.5} : T{0};
    const auto reach = static_cast<T>(net_.activation == Activation::tanh ? 0.98 : 0.49);
    for (size_t layer = 0; layer < net_.hidden_layers; ++layer) {
      const View<const T> outputs = pass.inputs(layer + 1);
      for (size_t row = 0; row < outputs.rows; ++row) {
        if (highest_.empty()) {
          T count = 0;
          for (const T value : outputs.row(row))
            count += std::abs(value - centre) > reach ? T{1} : T{0};
          saturated_ += count;
        } else {
          T* highest = &highest_[layer * net_.hidden];
          for (size_t j = 0; j < outputs.columns; ++j)
            highest[j] = std::max(highest[j], outputs[row][j]);
        }
      }
      seen_ += static_cast<double>(outputs.rows * outputs.columns);
    }
  }

  double value() const {
    if (seen_ == 0) return NAN;
    if (highest_.empty()) return saturated_ / seen_;
    return static_cast<double>(std::ranges::count(highest_, T{0})) /
           static_cast<double>(highest_.size());
  }

 private:
  Architecture net_;
  std::vector<T> highest_;
  double saturated_ = 0;
  double seen_ = 0;
};

}  // namespace mlpsweep
