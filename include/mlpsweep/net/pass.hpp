#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "mlpsweep/net/net.hpp"
#include "mlpsweep/net/rows.hpp"

namespace mlpsweep {

struct PassTotals {
  double loss = 0;  // Summed over rows.
  double max_hidden_delta = 0;
  double max_output_delta = 0;

  PassTotals& operator+=(const PassTotals& other) {
    loss += other.loss;
    max_hidden_delta = std::max(max_hidden_delta, other.max_hidden_delta);
    max_output_delta = std::max(max_output_delta, other.max_output_delta);
    return *this;
  }
};

struct LayerRates {
  double weights;
  double biases;
};

// One block of rows on its way through a net and back: the only forward and backward pass there
// is. It allocates nothing once built. Hidden layers are held as rows x neurons, and the output
// layer as outputs x rows, so that both fill their vectors.
template <class T>
class Pass {
 public:
  Pass(const Net<T>& net, size_t most_rows);

  // Outputs, loss and output deltas. The rows must outlive the calls that follow.
  PassTotals forward(const T* parameters, const Rows<T>& rows);

  // From the output layer down, calls consume(layer) once that layer's deltas are known and its
  // weights are no longer needed, so a consumer may change them. Returns the largest hidden delta.
  template <class Consumer>
  double backward(const T* parameters, Consumer&& consume) {
    const size_t top = layers_.size() - 1;
    pass_down(parameters, top);
    consume(top);
    return backward_hidden(parameters, consume);
  }

  // The consumer for gradients: sets, or adds to, `scale` times a layer's gradient over the rows.
  void add_gradient(size_t layer, T scale, bool replace, T* gradient) const;

  // Forward, backward and a step of plain gradient descent, in place, for one training row. Told
  // the inputs of the row that the next call will bring, it saves a pass over the first layer.
  PassTotals descend(T* parameters, const Rows<T>& row, std::span<const LayerRates> rates,
                     const T* next_inputs = nullptr);

  // Each layer's largest change of net input, with its inputs held as the last rows left them.
  // After descend(), its own step; otherwise `step`, which overwrites the deltas.
  void net_changes(std::span<const LayerRates> rates, std::span<double> changes) const;
  void net_changes(const T* step, std::span<double> changes);

  View<const T> inputs(size_t layer) const {
    return layer == 0 ? rows_.inputs : hidden_[layer - 1].top(rows_.count());
  }
  View<T> deltas(size_t layer) const {
    return layers_[layer].is_output ? output_deltas_.left(rows_.count())
                                    : deltas_[layer].top(rows_.count());
  }
  View<const T> outputs() const { return outputs_.left(rows_.count()); }

 private:
  void forward_hidden(const T* parameters, size_t first);
  void weigh_inputs(size_t layer, const T* parameters, View<T> result);
  void pass_down(const T* parameters, size_t layer);

  template <class Consumer>
  double backward_hidden(const T* parameters, Consumer&& consume) {
    T most = 0;
    for (size_t layer = layers_.size() - 1; layer-- > 0;) {
      most = std::max(most, kernels_.apply_slope(activation_, inputs(layer + 1), deltas(layer)));
      pass_down(parameters, layer);
      consume(layer);
    }
    return most;
  }

  const Kernels<T>& kernels_ = kernels<T>();
  std::span<const Layer> layers_;
  Activation activation_;
  Activation output_;
  Rows<T> rows_;
  bool reversed_ = false;
  bool foreseen_ = false;
  double row_output_delta_ = 0;

  Buffer<T> storage_;
  std::vector<View<T>> hidden_;
  std::vector<View<T>> deltas_;
  View<T> outputs_;
  View<T> targets_;
  View<T> output_deltas_;
  View<T> turned_inputs_;   // The output layer's, transposed.
  View<T> turned_weights_;  // A hidden-to-hidden layer's, transposed.
  View<T> spare_row_;
};

}  // namespace mlpsweep
