#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mlpsweep/encode/encoding.hpp"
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

// Whether a value lies within 1% of a bounded activation's range from one of its bounds.
template <class T>
class NearBound {
 public:
  explicit NearBound(Activation activation)
      : centre_(activation == Activation::logistic ? T{0.5} : T{0}),
        reach_(static_cast<T>(activation == Activation::tanh ? 0.98 : 0.49)) {}

  bool operator()(T value) const { return std::abs(value - centre_) > reach_; }

 private:
  T centre_;
  T reach_;
};

// Where neurons have lost their slope, and so pass no error back.
template <class T>
class SaturationTally {
 public:
  explicit SaturationTally(const Architecture& net)
      : net_(net), marks_(net.hidden_layers, net.hidden) {}

  void add(const Pass<T>& pass, View<const T> targets) {
    for (size_t layer = 0; layer < net_.hidden_layers; ++layer)
      mark(pass.inputs(layer + 1), marks_[layer]);
    rows_ += static_cast<double>(targets.rows);
    if (!has_bounded_outputs()) return;
    const NearBound<T> near_bound(net_.output);
    for (size_t k = 0; k < net_.outputs; ++k) {
      for (size_t row = 0; row < targets.rows; ++row) {
        const T output = pass.outputs()[k][row];
        stuck_ += near_bound(output) && std::abs(output - targets[row][k]) > T{0.05} ? 1 : 0;
      }
    }
  }

  // In the worst hidden layer, the share of outputs near a bound. A relu is off for many rows by
  // design, so there it is the share of neurons that are off for all.
  double hidden() const {
    double worst = NAN;
    for (size_t layer = 0; layer < net_.hidden_layers; ++layer) {
      const std::span<const T> marks = marks_.view().row(layer);
      const double count = net_.activation == Activation::relu
                               ? static_cast<double>(std::ranges::count(marks, T{0}))
                               : std::accumulate(marks.begin(), marks.end(), 0.0) / rows_;
      worst = std::fmax(worst, count / static_cast<double>(net_.hidden));
    }
    return worst;
  }

  // The share of outputs that are near a bound, and not near their target.
  double stuck_outputs() const {
    return has_bounded_outputs() ? stuck_ / (rows_ * static_cast<double>(net_.outputs)) : NAN;
  }

 private:
  bool has_bounded_outputs() const {
    return net_.output == Activation::logistic || net_.output == Activation::tanh;
  }

  // A neuron's mark counts the rows for which it was near a bound or, if it is a relu, on.
  void mark(View<const T> outputs, T* marks) const {
    const auto count = [&](auto test) {
      for (size_t row = 0; row < outputs.rows; ++row) {
        for (size_t j = 0; j < outputs.columns; ++j)
          marks[j] += test(outputs[row][j]) ? T{1} : T{0};
      }
    };
    net_.activation == Activation::relu ? count([](T value) { return value > 0; })
                                        : count(NearBound<T>(net_.activation));
  }

  Architecture net_;
  Matrix<T> marks_;
  double stuck_ = 0;
  double rows_ = 0;
};

}  // namespace mlpsweep
