#pragma once

#include <limits>

#include "mlpsweep/kernels/kernels.hpp"
#include "support/gap.hpp"
#include "support/matrices.hpp"
#include "support/simd.hpp"

namespace mlpsweep::test {

// Around every vector's and tile's width.
inline constexpr size_t odd_sizes[] = {1, 2, 3, 5, 8, 9, 15, 16, 17, 33, 71};

// What a few roundings can do to a number near 1.
template <class T>
inline constexpr double rounding = 8 * std::numeric_limits<T>::epsilon();

template <class Body>
void for_each_shape(Body body) {
  on_every_target([&] {
    for (const size_t rows : odd_sizes) {
      for (const size_t columns : odd_sizes) {
        INFO(rows, " x ", columns);
        body(rows, columns);
      }
    }
  });
}

// Also checks that the padding is still zero.
template <class T>
bool matches(const Matrix<T>& found, const Values& expected, double tolerance) {
  const size_t padding = found.stride() - found.columns();
  const Values beyond =
      flat(View<const T>{found[0] + found.columns(), found.rows(), padding, found.stride()});
  return gap(flat(found), expected) <= tolerance && gap(beyond, Values(beyond.size())) == 0;
}

}  // namespace mlpsweep::test
