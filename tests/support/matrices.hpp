#pragma once

#include <vector>

#include "mlpsweep/base/matrix.hpp"
#include "mlpsweep/base/random.hpp"

namespace mlpsweep::test {

using Values = std::vector<double>;

// From U(-1, 1), and the same on each call with the same arguments.
template <class T>
Matrix<T> random_matrix(size_t rows, size_t columns, std::uint64_t seed) {
  Matrix<T> matrix(rows, columns);
  Random random(Purpose::patterns, {seed, rows, columns});
  for (size_t row = 0; row < rows; ++row) {
    for (T& value : matrix.view().row(row)) value = static_cast<T>(random.uniform(-1, 1));
  }
  return matrix;
}

// value(row, column) for each place, row by row.
template <class Value>
Values tabulate(size_t rows, size_t columns, Value value) {
  Values values;
  for (size_t i = 0; i < rows; ++i) {
    for (size_t j = 0; j < columns; ++j) values.push_back(value(i, j));
  }
  return values;
}

template <class T>
Values flat(View<T> matrix) {
  return tabulate(matrix.rows, matrix.columns, [&](size_t i, size_t j) { return matrix[i][j]; });
}

template <class T>
Values flat(const Matrix<T>& matrix) {
  return flat(matrix.view());
}

template <class Term>
double sum(size_t count, Term term) {
  double total = 0;
  for (size_t i = 0; i < count; ++i) total += term(i);
  return total;
}

}  // namespace mlpsweep::test
