#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mlpsweep/base/matrix.hpp"
#include "mlpsweep/kernels/kernels.hpp"

namespace mlpsweep {

struct Architecture {
  size_t inputs = 0;
  std::vector<size_t> hidden{};  // Each hidden layer's width.
  size_t outputs = 0;
  Activation activation = Activation::relu;
  Activation output = Activation::linear;
  // False for a net that trains in the span of the rows, where the first layer's biases are part of
  // its weights (see RowSpan).
  bool first_biases = true;
  // These inputs each give the first layer `mixture_count` more, after all the plain ones.
  std::vector<std::int32_t> embedded{};
  bool gated = false;  // Each input, with its mixtures, is multiplied by a weight of its own.
  // The number of looked-up labels. Each is a further input that is 0 or 1, and nearly always 0. A
  // row lists those that are 1 and the first layer adds their weights, so their number costs no
  // time. They have no gates.
  size_t labels = 0;
  // Whether every layer is turned (see Layer), which is faster with very few neurons. Such a net
  // must have first biases, no input stage and no labels. It cannot be used with dropout, with
  // Pass::descend() or by a trainer that needs a Jacobian.
  bool is_narrow = false;

  size_t hidden_layers() const { return hidden.size(); }
  size_t inputs_of(size_t layer) const {
    return layer == 0 ? inputs + mixture_count * embedded.size() : hidden[layer - 1];
  }
  size_t outputs_of(size_t layer) const { return layer == hidden.size() ? outputs : hidden[layer]; }
  bool has_input_stage() const { return gated || !embedded.empty(); }
  size_t weight_count() const;  // All that are trained.
};

// Where one layer lies in a flat vector of parameters: its weights, then its biases.
//
// SIMD vectors usually run along a layer's neurons: its weights are inputs x outputs, and its
// values in a Pass are rows x neurons. A layer of few neurons would leave most lanes empty, so it
// is stored transposed, or "turned": its weights are outputs x inputs, and its values are neurons x
// rows. The output layer is always turned.
struct Layer {
  size_t inputs;
  size_t outputs;
  bool is_output;
  bool is_turned;
  bool has_biases;
  size_t stride;
  size_t weights_at;
  size_t biases_at;
  size_t end;

  template <class T>
  View<T> weights(T* parameters) const {
    return {parameters + weights_at, is_turned ? outputs : inputs, is_turned ? inputs : outputs,
            stride};
  }
  template <class T>
  View<T> biases(T* parameters) const {
    return {parameters + biases_at, 1, outputs, 0};
  }
  size_t place(size_t input, size_t output) const {
    return weights_at + (is_turned ? output * stride + input : input * stride + output);
  }
};

// `parameters` holds the layers, the gates, each embedded input's waves and each label's weights.
// Gradients, steps and the trainers' other state share that layout.
template <class T>
struct Net {
  explicit Net(Architecture shape);

  Architecture architecture;
  std::vector<Layer> layers;
  size_t gates_at = 0;
  size_t waves_at = 0;
  size_t labels_at = 0;
  Buffer<T> parameters;

  // The looked-up labels' part of a vector in that layout, as labels x the first layer's outputs.
  template <class Value>
  View<Value> label_weights(Value* values) const {
    const size_t outputs = layers.front().outputs;
    return {values + labels_at, architecture.labels, outputs, padded<T>(outputs)};
  }
};

}  // namespace mlpsweep
