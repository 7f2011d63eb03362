#pragma once

#include <vector>

#include "mlpsweep/base/matrix.hpp"
#include "mlpsweep/kernels/kernels.hpp"

// OpenBLAS and its LAPACK, on row-major views: factorisations, and products too large for the
// cache.
namespace mlpsweep::blas {

template <class T>
void multiply(const Product<T>& product);

// left * right'
Matrix<double> multiply_by_transpose(View<const double> left, View<const double> right);

template <class T>
void add_gram(View<const T> rows, View<T> gram);

// Overwrites the upper triangle of `a` with its Cholesky factor, and `x` with the solution.
template <class T>
bool solve(View<T> a, T* x);

// Replaces rows (no more of them than columns) with an orthonormal basis that spans them, and
// returns their coordinates in it, which are lower triangular. Householder QR, so rows may repeat.
Matrix<double> orthonormalize(View<double> rows);

// Replaces a symmetric matrix with its eigenvectors, one in each row. Returns the eigenvalues, in
// ascending order.
std::vector<double> diagonalize(View<double> symmetric);

}  // namespace mlpsweep::blas
