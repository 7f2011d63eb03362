#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "mlpsweep/base/matrix.hpp"

namespace mlpsweep {

// Rows go through a net this many at a time, at most, so that a wide layer stays in the cache.
inline constexpr size_t block_rows = 128;

template <class T>
struct InputsAndTargets {
  View<T> inputs;
  View<T> targets;
};

// Makes rows as they are needed, for data that is too large for each worker to hold a copy of.
template <class T>
class RowSource {
 public:
  virtual ~RowSource() = default;

  // Fills `to` with the first of the rows at `places`, and prefetches those that do not fit.
  virtual void write(std::span<const std::uint32_t> places, const InputsAndTargets<T>& to) = 0;

  // At most `block_rows` rows, in the source's own memory. They last until the next call.
  virtual InputsAndTargets<T> block(size_t first, size_t count) = 0;
};

// Rows of data as a net sees them.
template <class T>
struct Rows {
  View<const T> inputs;
  View<const T> targets;
  // The weight of each row's loss; null means 1. Kernels may read a cache line past the end.
  const T* weights = nullptr;
  View<const T> offsets{};  // Added to the first layer's net inputs in place of its biases.
  // For each looked-up column, the one of Architecture::labels that the row has, or -1.
  View<const std::int32_t> labels{};
  // With a source, `inputs` and `targets` have a shape but no values until load() is called.
  // `first_place` is the first row's number in the source.
  RowSource<T>* source = nullptr;
  size_t first_place = 0;

  size_t count() const { return inputs.rows; }
  T weight(size_t row) const { return weights == nullptr ? 1 : weights[row]; }

  Rows slice(size_t first, size_t count) const {
    return {inputs.slice(first, count),
            targets.slice(first, count),
            weights == nullptr ? nullptr : weights + first,
            offsets.slice(first, count),
            labels.slice(first, count),
            source,
            first_place + first};
  }

  // A slice of at most `block_rows`, with its values. They may last only until the next load.
  Rows load(size_t first, size_t count) const {
    Rows rows = slice(first, count);
    if (source == nullptr) return rows;
    const InputsAndTargets<T> made = source->block(rows.first_place, count);
    return {made.inputs, made.targets, rows.weights, rows.offsets, rows.labels};
  }

  // Calls visit(block, its first row) for each block in turn.
  template <class Visit>
  void for_each_block(Visit&& visit) const {
    for (size_t first = 0; first < count(); first += block_rows) {
      visit(load(first, std::min(block_rows, count() - first)), first);
    }
  }
};

}  // namespace mlpsweep
