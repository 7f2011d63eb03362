#pragma once

#include <algorithm>

#include "mlpsweep/base/matrix.hpp"

namespace mlpsweep {

// Rows go through a net this many at a time, at most, so that a wide layer stays in the cache.
inline constexpr size_t block_rows = 128;

// Rows of data as a net sees them.
template <class T>
struct Rows {
  View<const T> inputs;
  View<const T> targets;
  const T* weights = nullptr;  // Of each row's loss; none means 1. Readable a line past the end.
  View<const T> offsets{};     // Added to the first layer's net inputs in place of its biases.

  size_t count() const { return inputs.rows; }
  T weight(size_t row) const { return weights == nullptr ? 1 : weights[row]; }

  Rows slice(size_t first, size_t count) const {
    return {inputs.slice(first, count), targets.slice(first, count),
            weights == nullptr ? nullptr : weights + first, offsets.slice(first, count)};
  }

  // Calls visit(block, its first row) for each block in turn.
  template <class Visit>
  void for_each_block(Visit&& visit) const {
    for (size_t first = 0; first < count(); first += block_rows) {
      visit(slice(first, std::min(block_rows, count() - first)), first);
    }
  }
};

}  // namespace mlpsweep
