#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mlpsweep/net/pass.hpp"

namespace mlpsweep {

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

// Counts, over the blocks of a forward pass, the neurons that have lost their slope and so pass no
// error back.
template <class T>
class SaturationTally {
 public:
  explicit SaturationTally(const Architecture& net)
      : net_(net),
        marks_(net.hidden_layers(), net.hidden.empty() ? 0 : std::ranges::max(net.hidden)) {}

  void add(const Pass<T>& pass, View<const T> targets) {
    for (size_t layer = 0; layer < net_.hidden_layers(); ++layer)
      mark(pass.inputs(layer + 1), marks_[layer]);
    rows_ += static_cast<double>(targets.rows);
    if (!has_bounded_outputs()) return;
    const NearBound<T> near_bound(net_.output);
    for (size_t k = 0; k < net_.outputs; ++k) {
      for (size_t row = 0; row < targets.rows; ++row) {
        const T output = pass.outputs()[k][row];
        if (!near_bound(output)) continue;
        ++bound_outputs_;
        stuck_outputs_ += std::abs(output - targets[row][k]) > T{0.05} ? 1 : 0;
      }
    }
  }

  // The share of a layer's outputs that are near a bound. A relu is off for many rows by design, so
  // there it is the share of neurons that are off for all.
  double of_layer(size_t layer) const {
    if (layer == net_.hidden_layers()) return share_of_outputs(bound_outputs_);
    const std::span<const T> marks = marks_.view().row(layer).first(net_.hidden[layer]);
    const double count = net_.activation == Activation::relu
                             ? static_cast<double>(std::ranges::count(marks, T{0}))
                             : std::accumulate(marks.begin(), marks.end(), 0.0) / rows_;
    return count / static_cast<double>(marks.size());
  }

  double of_worst_hidden_layer() const {
    double worst = NAN;
    for (size_t layer = 0; layer < net_.hidden_layers(); ++layer)
      worst = std::fmax(worst, of_layer(layer));
    return worst;
  }

  // The share of outputs that are near a bound, and not near their target.
  double stuck_outputs() const { return share_of_outputs(stuck_outputs_); }

 private:
  bool has_bounded_outputs() const {
    return net_.output == Activation::logistic || net_.output == Activation::tanh;
  }
  double share_of_outputs(double count) const {
    return has_bounded_outputs() ? count / (rows_ * static_cast<double>(net_.outputs)) : NAN;
  }

  // A neuron's mark counts the rows for which it was near a bound or, if it is a relu, on.
  void mark(View<const T> outputs, T* marks) const {
    const auto count = [&](auto test) {
      for (size_t i = 0; i < outputs.rows; ++i) {
        if (net_.is_narrow) {
          marks[i] += static_cast<T>(std::ranges::count_if(outputs.row(i), test));
        } else {
          for (size_t j = 0; j < outputs.columns; ++j)
            marks[j] += test(outputs[i][j]) ? T{1} : T{0};
        }
      }
    };
    net_.activation == Activation::relu ? count([](T value) { return value > 0; })
                                        : count(NearBound<T>(net_.activation));
  }

  const Architecture& net_;
  Matrix<T> marks_;
  double bound_outputs_ = 0;
  double stuck_outputs_ = 0;
  double rows_ = 0;
};

}  // namespace mlpsweep
