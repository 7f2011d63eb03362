#pragma once

#include <vector>

#include "mlpsweep/train/trainer.hpp"

namespace mlpsweep {

// Fills rows of J, the derivatives of a net's outputs by its weights. A row of data that has a
// weight is multiplied by the square root of it. J's columns are the net's weights without padding:
// a hidden layer's by input and then by neuron, and the output layer's by output and then by input,
// with the bias as a last input. A matrix to be filled must have a spare cache line after its
// columns.
template <class T>
class Jacobian {
 public:
  explicit Jacobian(const Net<T>& net);

  size_t columns() const { return places_.size(); }
  size_t first_column(size_t layer) const { return starts_[layer]; }
  size_t place(size_t column) const { return places_[column]; }  // In the net's parameters.
  bool is_bias(size_t column) const;

  // One output's rows of J, after the pass has taken `rows` forward.
  void fill(Pass<T>& pass, const Rows<T>& rows, size_t output, View<T> result) const;

  // With one hidden layer and linear outputs V h, output k's derivative by the weight from input i
  // to neuron j is V[k][j] times x[i] f'[j]. This fills that second factor, which is the same for
  // every output, and after it the derivatives by one output's own weights.
  void fill_factors(Pass<T>& pass, const Rows<T>& rows, View<T> result) const;

 private:
  void fill_layer(size_t layer, View<const T> inputs, View<const T> deltas, View<T> result) const;
  void fill_output(View<const T> inputs, View<const T> factors, size_t first, View<T> result) const;

  const Kernels<T>& kernels_ = kernels<T>();
  const Net<T>& net_;
  std::vector<size_t> places_;
  std::vector<size_t> starts_;
};

template <class T>
void set_to_zero(View<T> matrix) {
  std::fill_n(matrix.data, matrix.rows * matrix.stride, T{0});
}

}  // namespace mlpsweep
