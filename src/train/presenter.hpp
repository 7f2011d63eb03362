#pragma once

#include <numeric>
#include <vector>

#include "mlpsweep/base/random.hpp"
#include "mlpsweep/train/trainer.hpp"

namespace mlpsweep {

inline size_t batch_rows(const TrainerOptions& options, size_t rows) {
  return options.batch == 0 ? rows : std::min(options.batch, rows);
}

// Hands out the training rows in each epoch's order.
template <class T>
class Presenter {
 public:
  Presenter(const Training<T>& training, size_t most_rows)
      : rows_(training.rows), random_(Purpose::shuffle, {training.options.seed}) {
    if (!training.options.shuffle || batch_rows(training.options, rows_.count()) == rows_.count())
      return;
    order_.resize(rows_.count());
    std::iota(order_.begin(), order_.end(), 0);
    inputs_ = Matrix<T>(most_rows, rows_.inputs.columns);
    targets_ = Matrix<T>(most_rows, rows_.targets.columns);
    if (rows_.weights != nullptr) weights_.resize(most_rows + padded<T>(1));
  }

  void begin_epoch() { random_.shuffle(std::span(order_)); }

  size_t row_at(size_t place) const { return order_.empty() ? place : order_[place]; }

  // The start of one row; the CPU follows from there. GCC drops a call that only prefetches.
  [[gnu::always_inline]] void prefetch(size_t place) const {
    if (place >= order_.size()) return;
    const T* inputs = rows_.inputs[order_[place]];
    for (size_t j = 0; j < std::min(rows_.inputs.columns, 8 * padded<T>(1)); j += padded<T>(1))
      __builtin_prefetch(inputs + j);
    __builtin_prefetch(rows_.targets[order_[place]]);
  }

  // A copy of some rows, valid until the next call.
  Rows<T> take(size_t first, size_t count) {
    if (order_.empty()) return rows_.slice(first, count);
    const size_t with_next = std::min(2 * count, order_.size() - first);
    const std::span<const std::uint32_t> chosen(order_.data() + first, with_next);
    const View<T> inputs = inputs_.view().top(count);
    const View<T> targets = targets_.view().top(count);
    kernels_.gather(rows_.inputs, chosen, inputs);
    kernels_.gather(rows_.targets, chosen, targets);
    if (weights_.empty()) return {inputs, targets};
    for (size_t i = 0; i < count; ++i) weights_[i] = rows_.weights[chosen[i]];
    return {inputs, targets, weights_.data()};
  }

 private:
  const Kernels<T>& kernels_ = kernels<T>();
  Rows<T> rows_;
  Random random_;
  std::vector<std::uint32_t> order_;  // Empty if the order is fixed.
  Matrix<T> inputs_;
  Matrix<T> targets_;
  Buffer<T> weights_;
};

}  // namespace mlpsweep
