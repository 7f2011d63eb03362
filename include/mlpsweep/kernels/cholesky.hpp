#pragma once

#include <optional>
#include <span>

#include "mlpsweep/base/matrix.hpp"

namespace mlpsweep {

// LAPACK's factor of a symmetric matrix, kept for more than one use.
class Cholesky {
 public:
  // Of A + diag(shift), from A's upper triangle. Nothing unless that sum is positive definite.
  template <class T>
  static std::optional<Cholesky> of(View<const T> upper, std::span<const double> shift);

  // Replaces each row with the solution for that right side.
  void solve(View<double> rows) const;

  // The trace of the sum's inverse. It uses up the factor.
  double inverse_trace() &&;

 private:
  explicit Cholesky(size_t size) : factor_(size, size) {}

  Matrix<double> factor_;
};

}  // namespace mlpsweep
