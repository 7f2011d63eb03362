#pragma once

#include <vector>

#include "mlpsweep/net/net.hpp"

namespace mlpsweep {

// Applies the embedding, and then the gates, to a block of rows before the first layer. It works on
// the block's transpose, so that SIMD vectors run along the rows and stay full even with few
// inputs.
template <class T>
class InputStage {
 public:
  InputStage(const Net<T>& net, size_t most_rows);

  // The first layer's inputs, rows x inputs.
  View<const T> forward(const T* parameters, View<const T> inputs);

  // Sets, or adds to, `scale` times the gradient of the gates and waves. `deltas` are the first
  // layer's, for the rows of the last forward().
  void add_gradient(const T* parameters, View<const T> deltas, T scale, bool replace, T* gradient);

 private:
  View<T> mixtures(View<T> all, size_t embedded) const {
    return all.slice(net_.architecture.inputs + mixture_count * embedded, mixture_count);
  }
  View<T> find_errors(const T* parameters, View<const T> deltas);

  const Kernels<T>& kernels_ = kernels<T>();
  const Net<T>& net_;
  std::vector<size_t> owners_;  // For each of the first layer's inputs, the one that it comes from.
  std::vector<T> per_input_;    // Scratch, one for each of those.
  Matrix<T> ungated_;
  Matrix<T> scratch_;  // The gated inputs on the way up, and their errors on the way down.
  Matrix<T> turned_deltas_;
  Matrix<T> outputs_;
};

}  // namespace mlpsweep
