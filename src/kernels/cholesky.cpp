#include "mlpsweep/kernels/cholesky.hpp"

#include <algorithm>
#include <numeric>

// LAPACK is column-major, so its lower triangle is our upper one. The trailing sizes are the
// lengths of the character arguments, which Fortran passes unseen.
extern "C" {
void dpotrf_(const char*, const int*, double*, const int*, int*, size_t);
void dpotrs_(const char*, const int*, const int*, const double*, const int*, double*, const int*,
             int*, size_t);
void dtrtri_(const char*, const char*, const int*, double*, const int*, int*, size_t, size_t);
}

namespace mlpsweep {

// A square that fits in memory has a side that fits in an int.
template <class T>
std::optional<Cholesky> Cholesky::of(View<const T> upper, std::span<const double> shift) {
  Cholesky result(upper.rows);
  Matrix<double>& factor = result.factor_;
  for (size_t i = 0; i < upper.rows; ++i) {
    std::copy(upper[i] + i, upper[i] + upper.rows, factor[i] + i);
    factor[i][i] += shift[i];
  }
  const auto size = static_cast<int>(factor.rows());
  const auto stride = static_cast<int>(factor.stride());
  int info = 0;
  if (size > 0) dpotrf_("L", &size, factor[0], &stride, &info, 1);
  if (info != 0) return std::nullopt;
  return result;
}

void Cholesky::solve(View<double> rows) const {
  const auto size = static_cast<int>(factor_.rows());
  const auto stride = static_cast<int>(factor_.stride());
  const auto count = static_cast<int>(rows.rows);
  const auto row_stride = static_cast<int>(rows.stride);
  int info = 0;
  if (size > 0) dpotrs_("L", &size, &count, factor_[0], &stride, rows.data, &row_stride, &info, 1);
}

// With the sum as U'U, this is the sum of the squares in U's inverse.
double Cholesky::inverse_trace() && {
  const auto size = static_cast<int>(factor_.rows());
  const auto stride = static_cast<int>(factor_.stride());
  int info = 0;
  if (size > 0) dtrtri_("L", "N", &size, factor_[0], &stride, &info, 1, 1);
  double trace = 0;
  for (size_t i = 0; i < factor_.rows(); ++i)
    trace += std::inner_product(factor_[i] + i, factor_[i] + size, factor_[i] + i, 0.0);
  return trace;
}

template std::optional<Cholesky> Cholesky::of(View<const float>, std::span<const double>);
template std::optional<Cholesky> Cholesky::of(View<const double>, std::span<const double>);

}  // namespace mlpsweep
