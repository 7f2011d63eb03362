#include "mlpsweep/kernels/blas.hpp"

#include <cblas.h>

#include <algorithm>
#include <stdexcept>
#include <string>

// LAPACK is column-major, so it sees each view's transpose. The trailing sizes are the lengths of
// the character arguments, which Fortran passes unseen.
extern "C" {
void sposv_(const char*, const int*, const int*, float*, const int*, float*, const int*, int*,
            size_t);
void dposv_(const char*, const int*, const int*, double*, const int*, double*, const int*, int*,
            size_t);
void dgeqrf_(const int*, const int*, double*, const int*, double*, double*, const int*, int*);
void dorgqr_(const int*, const int*, const int*, double*, const int*, const double*, double*,
             const int*, int*);
void dsyevd_(const char*, const char*, const int*, double*, const int*, double*, double*,
             const int*, int*, const int*, int*, size_t, size_t);
}

namespace mlpsweep::blas {
namespace {

int narrow(size_t size) {
  if (size > INT32_MAX) throw std::length_error("a matrix is too large for BLAS");
  return static_cast<int>(size);
}

template <class T, class Single, class Double>
constexpr auto pick(Single for_float, Double for_double) {
  if constexpr (std::is_same_v<T, float>) {
    return for_float;
  } else {
    return for_double;
  }
}

void check(int info, const char* routine) {
  if (info != 0) throw std::runtime_error(std::string("LAPACK's ") + routine + " failed");
}

}  // namespace

template <class T>
void multiply(const Product<T>& product) {
  const auto& [result, left, right, scale, start] = product;
  if (start.data != nullptr && start.data != result.data) {
    for (size_t i = 0; i < result.rows; ++i) std::copy_n(start[i], result.columns, result[i]);
  }
  const bool plain = left.column_step == 1;
  pick<T>(cblas_sgemm, cblas_dgemm)(
      CblasRowMajor, plain ? CblasNoTrans : CblasTrans, CblasNoTrans, narrow(result.rows),
      narrow(result.columns), narrow(right.rows), scale, left.data,
      narrow(plain ? left.row_step : left.column_step), right.data, narrow(right.stride),
      start.data == nullptr ? 0 : 1, result.data, narrow(result.stride));
}

Matrix<double> multiply_by_transpose(View<const double> left, View<const double> right) {
  Matrix<double> result(left.rows, right.rows);
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, narrow(left.rows), narrow(right.rows),
              narrow(left.columns), 1, left.data, narrow(left.stride), right.data,
              narrow(right.stride), 0, result[0], narrow(result.stride()));
  return result;
}

template <class T>
void add_gram(View<const T> rows, View<T> gram) {
  pick<T>(cblas_ssyrk, cblas_dsyrk)(CblasRowMajor, CblasUpper, CblasTrans, narrow(rows.columns),
                                    narrow(rows.rows), 1, rows.data, narrow(rows.stride), 1,
                                    gram.data, narrow(gram.stride));
}

template <class T>
bool solve(View<T> a, T* x) {
  const int size = narrow(a.rows);
  const int stride = narrow(a.stride);
  const int one = 1;
  int info = 0;
  pick<T>(sposv_, dposv_)("L", &size, &one, a.data, &stride, x, &size, &info, 1);
  return info == 0;
}

Matrix<double> orthonormalize(View<double> rows) {
  const int length = narrow(rows.columns);
  const int count = narrow(rows.rows);
  const int stride = narrow(rows.stride);
  const int work_size = narrow(64 * rows.rows);
  std::vector<double> reflectors(rows.rows);
  std::vector<double> work(static_cast<size_t>(work_size));
  int info = 0;
  dgeqrf_(&length, &count, rows.data, &stride, reflectors.data(), work.data(), &work_size, &info);
  check(info, "dgeqrf");
  Matrix<double> coordinates(rows.rows, rows.rows);
  for (size_t i = 0; i < rows.rows; ++i) std::copy_n(rows[i], i + 1, coordinates[i]);
  dorgqr_(&length, &count, &count, rows.data, &stride, reflectors.data(), work.data(), &work_size,
          &info);
  check(info, "dorgqr");
  return coordinates;
}

std::vector<double> diagonalize(View<double> symmetric) {
  const size_t n = symmetric.rows;
  std::vector<double> values(n);
  std::vector<double> work(1 + 6 * n + 2 * n * n);
  std::vector<int> integer_work(3 + 5 * n);
  const int size = narrow(n);
  const int stride = narrow(symmetric.stride);
  const int work_size = narrow(work.size());
  const int integer_size = narrow(integer_work.size());
  int info = 0;
  dsyevd_("V", "L", &size, symmetric.data, &stride, values.data(), work.data(), &work_size,
          integer_work.data(), &integer_size, &info, 1, 1);
  check(info, "dsyevd");
  return values;
}

template void multiply(const Product<float>&);
template void multiply(const Product<double>&);
template void add_gram(View<const float>, View<float>);
template void add_gram(View<const double>, View<double>);
template bool solve(View<float>, float*);
template bool solve(View<double>, double*);

}  // namespace mlpsweep::blas
