#pragma once

#include <cmath>

#include "mlpsweep/train/trainer.hpp"

namespace mlpsweep {

// A full-batch trainer stops where the gradient of F is shorter than this, unless it says
// otherwise.
inline constexpr double least_gradient = 1e-7;

// dot() and norm() take vectors that are padded with zeros, as a net's parameters are.
template <class T>
double dot(std::span<const T> a, const T* b) {
  T sum = 0;
  kernels<T>().dots({a.data(), 1, a.size(), 0}, b, &sum, 1);
  return sum;
}

template <class T>
double norm(std::span<const T> values) {
  return std::sqrt(dot(values, values.data()));
}

struct ObjectiveValue {
  double f = 0;
  PassTotals totals;
};

// What the full-batch trainers minimise: F, which is 2 / outputs times the mean loss of a row. For
// squared error that is e'e / N over all N residuals. Decay adds half its value times the squared
// weights to the mean loss.
template <class T>
class Objective {
 public:
  explicit Objective(const Training<T>& training)
      : training_(training),
        pass_(training.net, std::min(training.rows.count(), block_rows)),
        factor_(2 / static_cast<double>(training.net.architecture.outputs)) {}

  Pass<T>& pass() { return pass_; }

  // Describes the step that led to the weights that were last evaluated. The pass still holds their
  // last block of rows, so a trace need not compute it again. That does not hold with a RowSource,
  // which may have reused the rows' memory.
  Step<T> step_taken(const T* change) {
    return {.change = change, .batch = training_.rows.source == nullptr ? &pass_ : nullptr};
  }

  // Call this after trials that were all rejected. It fills the pass from the net's own weights
  // again, as the last step_taken() promised.
  void return_to_net() { evaluate(training_.net.parameters.data()); }

  ObjectiveValue evaluate(const T* parameters) {
    return walk(parameters, [](const Rows<T>&, size_t) {});
  }

  ObjectiveValue differentiate(const T* parameters, T* gradient) {
    return differentiate(parameters, gradient, [](const Rows<T>&, size_t) {});
  }

  // Calls each_block(rows, first row) after each block's backward pass.
  template <class EachBlock>
  ObjectiveValue differentiate(const T* parameters, T* gradient, EachBlock&& each_block) {
    const auto scale = static_cast<T>(factor_ / row_count());
    double most = 0;
    ObjectiveValue value = walk(parameters, [&](const Rows<T>& rows, size_t first) {
      most = std::max(most, pass_.backward(parameters, [&](size_t layer) {
        pass_.add_gradient(layer, scale, first == 0, gradient);
      }));
      each_block(rows, first);
    });
    value.totals.max_hidden_delta = most;
    for_decayed_weights([&](size_t first, size_t size) {
      kernels<T>().combine(1, gradient + first, static_cast<T>(factor_ * training_.options.decay),
                           parameters + first, {gradient + first, size});
    });
    return value;
  }

 private:
  double row_count() const { return static_cast<double>(training_.rows.count()); }

  // Finds F, and calls after_forward(rows, first row) for each block on the way.
  template <class AfterForward>
  ObjectiveValue walk(const T* parameters, AfterForward&& after_forward) {
    ObjectiveValue value;
    training_.rows.for_each_block([&](const Rows<T>& rows, size_t first) {
      check_interrupt(training_.interrupt);
      value.totals += pass_.forward(parameters, rows);
      after_forward(rows, first);
    });
    double squares = 0;
    for_decayed_weights([&](size_t first, size_t size) {
      squares += dot<T>({parameters + first, size}, parameters + first);
    });
    value.f = factor_ * (value.totals.loss / row_count() + training_.options.decay / 2 * squares);
    return value;
  }

  template <class Visit>
  void for_decayed_weights(Visit visit) const {
    if (training_.options.decay == 0) return;
    for (const Layer& layer : training_.net.layers)
      visit(layer.weights_at, layer.biases_at - layer.weights_at);
  }

  Training<T> training_;
  Pass<T> pass_;
  double factor_;
};

}  // namespace mlpsweep
