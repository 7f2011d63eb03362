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
      : rows_(training.rows),
        random_(Purpose::shuffle, {training.options.seed}),
        shuffles_(training.options.shuffle &&
                  batch_rows(training.options, rows_.count()) < rows_.count()) {
    if (!shuffles_ && rows_.source == nullptr) return;
    order_.resize(rows_.count());
    std::iota(order_.begin(), order_.end(), 0);
    inputs_ = Matrix<T>(most_rows, rows_.inputs.columns);
    targets_ = Matrix<T>(most_rows, rows_.targets.columns);
    labels_ = Matrix<std::int32_t>(most_rows, rows_.labels.columns);
    if (rows_.weights != nullptr) weights_.resize(most_rows + padded<T>(1));
  }

  void begin_epoch() {
    if (shuffles_) random_.shuffle(std::span(order_));
  }

  // A copy of some rows, valid until the next call.
  Rows<T> take(size_t first, size_t count) {
    if (order_.empty()) return rows_.slice(first, count);
    const std::span<const std::uint32_t> chosen = places(first, 2 * count);
    const View<T> inputs = inputs_.view().top(count);
    const View<T> targets = targets_.view().top(count);
    if (rows_.source != nullptr) {
      rows_.source->write(chosen, {inputs, targets});
    } else {
      kernels_.gather(rows_.inputs, chosen, inputs);
      kernels_.gather(rows_.targets, chosen, targets);
    }
    for (size_t i = 0; i < count && !weights_.empty(); ++i) weights_[i] = rows_.weights[chosen[i]];
    for (size_t i = 0; i < count && labels_.columns() > 0; ++i)
      std::ranges::copy(rows_.labels.row(chosen[i]), labels_[i]);
    return {.inputs = inputs,
            .targets = targets,
            .weights = weights_.empty() ? nullptr : weights_.data(),
            .labels = labels_.view().top(count)};
  }

  // These two serve a trainer that takes one row at a time. look_ahead() prepares a row and returns
  // its inputs, and row() then gives the whole row. It stays valid until two more have been
  // prepared.
  const T* look_ahead(size_t place) {
    if (rows_.source == nullptr) {
      prefetch(place + 3);
      return rows_.inputs[row_at(place)];
    }
    rows_.source->write(places(place, 4), slot_of(place));
    return inputs_[place % 2];
  }
  Rows<T> row(size_t place) {
    const Rows<T> one = rows_.slice(row_at(place), 1);
    if (rows_.source == nullptr) return {one.inputs, one.targets, one.weights};
    return {slot_of(place).inputs, slot_of(place).targets, one.weights};
  }

 private:
  size_t row_at(size_t place) const { return order_.empty() ? place : order_[place]; }

  std::span<const std::uint32_t> places(size_t first, size_t most) const {
    return {order_.data() + first, std::min(most, order_.size() - first)};
  }

  InputsAndTargets<T> slot_of(size_t place) {
    return {inputs_.view().slice(place % 2, 1), targets_.view().slice(place % 2, 1)};
  }

  // Prefetches the start of a row, and leaves the rest to the CPU's own prefetcher. It must be
  // inlined, since GCC drops a call that only prefetches.
  [[gnu::always_inline]] void prefetch(size_t place) const {
    if (place >= order_.size()) return;
    const T* inputs = rows_.inputs[order_[place]];
    for (size_t j = 0; j < std::min(rows_.inputs.columns, 8 * padded<T>(1)); j += padded<T>(1))
      __builtin_prefetch(inputs + j);
    __builtin_prefetch(rows_.targets[order_[place]]);
  }

  const Kernels<T>& kernels_ = kernels<T>();
  // If these come from a RowSource, they must start at its row 0.
  Rows<T> rows_;
  Random random_;
  bool shuffles_;
  std::vector<std::uint32_t> order_;  // Empty if the rows are used where they lie.
  Matrix<T> inputs_;
  Matrix<T> targets_;
  Matrix<std::int32_t> labels_;
  Buffer<T> weights_;
};

}  // namespace mlpsweep
