#pragma once

#include <cmath>

#include "mlpsweep/train/trainer.hpp"

namespace mlpsweep {

// What the full-batch trainers minimise: F = e'e / N over all N residuals, which is 2 / outputs
// times the mean loss of a row. Decay adds half its value times the squared weights to that mean.
template <class T>
class Objective {
 public:
  struct Value {
    double f = 0;
    PassTotals totals;
  };

  explicit Objective(const Training<T>& training)
      : on_(training),
        pass_(training.net, std::min(training.rows.count(), block_rows)),
        factor_(2 / static_cast<double>(training.net.architecture.outputs)) {}

  Pass<T>& pass() { return pass_; }

  // Calls each_block(rows, first row) after each block's forward pass.
  template <class EachBlock>
  Value evaluate(const T* parameters, EachBlock&& each_block) {
    Value value;
    on_.rows.for_each_block([&](const Rows<T>& rows, size_t first) {
      check_interrupt(on_.interrupt);
      value.totals += pass_.forward(parameters, rows);
      each_block(rows, first);
    });
    double squares = 0;
    for_decayed_weights([&](size_t first, size_t size) {
      squares += sum_of_squares({parameters + first, size});
    });
    value.f = factor_ * (value.totals.loss / row_count() + on_.options.decay / 2 * squares);
    return value;
  }

  // The same, and F's gradient.
  template <class EachBlock>
  Value differentiate(const T* parameters, T* gradient, EachBlock&& each_block) {
    const auto scale = static_cast<T>(factor_ / row_count());
    double most = 0;
    Value value = evaluate(parameters, [&](const Rows<T>& rows, size_t first) {
      most = std::max(most, pass_.backward(parameters, [&](size_t layer) {
        pass_.add_gradient(layer, scale, first == 0, gradient);
      }));
      each_block(rows, first);
    });
    value.totals.max_hidden_delta = most;
    for_decayed_weights([&](size_t first, size_t size) {
      kernels<T>().combine(1, gradient + first, static_cast<T>(factor_ * on_.options.decay),
                           parameters + first, {gradient + first, size});
    });
    return value;
  }

  static double sum_of_squares(std::span<const T> values) {
    T sum = 0;
    kernels<T>().dots({values.data(), 1, values.size(), 0}, values.data(), &sum, 1);
    return sum;
  }

 private:
  double row_count() const { return static_cast<double>(on_.rows.count()); }

  template <class Visit>
  void for_decayed_weights(Visit visit) const {
    if (on_.options.decay == 0) return;
    for (const Layer& layer : on_.net.layers)
      visit(layer.weights_at, layer.biases_at - layer.weights_at);
  }

  Training<T> on_;
  Pass<T> pass_;
  double factor_;
};

inline constexpr auto no_more_work = [](const auto&, size_t) {};

}  // namespace mlpsweep
