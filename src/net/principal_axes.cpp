#include "mlpsweep/net/principal_axes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mlpsweep/kernels/blas.hpp"

namespace mlpsweep {

// With X X' = U L U', the axes are the rows of L^(-1/2) U' X.
PrincipalAxes::PrincipalAxes(View<const double> training_rows) {
  Matrix<double> vectors = blas::multiply_by_transpose(training_rows, training_rows);
  const std::vector<double> values = blas::diagonalize(vectors.view());
  const auto first =
      static_cast<size_t>(std::ranges::upper_bound(values, 1e-10 * values.back()) - values.begin());
  const size_t count = values.size() - first;
  axes_ = Matrix<double>(std::max<size_t>(1, count), training_rows.columns);
  if (count == 0) return;
  const double mean_square =
      std::reduce(values.begin(), values.end()) / static_cast<double>(values.size() * count);
  for (size_t axis = first; axis < values.size(); ++axis) {
    for (double& value : vectors.view().row(axis)) value /= std::sqrt(values[axis] * mean_square);
  }
  blas::multiply<double>(
      {axes_.view(), Strided<double>::plain(vectors.view().slice(first, count)), training_rows});
}

Matrix<double> PrincipalAxes::coordinates(View<const double> rows) const {
  return blas::multiply_by_transpose(rows, axes_.view());
}

PlainLayer PrincipalAxes::expand(const PlainLayer& layer) const {
  const size_t neurons = layer.biases.size();
  const size_t inputs = axes_.columns();
  PlainLayer full{inputs, std::vector<double>(neurons * inputs), layer.biases};
  blas::multiply<double>({{full.weights.data(), neurons, inputs, inputs},
                          {layer.weights.data(), layer.inputs, 1},
                          axes_.view()});
  return full;
}

}  // namespace mlpsweep
