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
  bool first_biases = true;  // False in the span of the rows, which takes the biases in.
  // These inputs each give the first layer `mixture_count` more, after all the plain ones.
  std::vector<std::int32_t> embedded{};
  bool gated = false;  // Each input, with its mixtures, is multiplied by a weight of its own.
  // Further inputs, each 0 or 1 and nearly always 0. Rows list those that are 1, and the first
  // layer adds their weights, so that their number costs no time. They have no gates.
  size_t labels = 0;
  // Turns every layer (see Layer). Such a net has first biases, no input stage and no labels, and
  // takes no dropout, no Pass::descend() and no trainer that needs a Jacobian.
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
// A layer's vectors run along its neurons: its weights are inputs x outputs, and its values in a
// Pass are rows x neurons. A layer of few neurons would leave most lanes empty, so it is turned:
// its weights are outputs x inputs, and its values neurons x rows. The output layer always is.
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

  // Labels x the first layer's outputs.
  template <class Value>
  View<Value> label_weights(Value* values) const {
    const size_t outputs = layers.front().outputs;
    return {values + labels_at, architecture.labels, outputs, padded<T>(outputs)};
  }
};

}  // namespace mlpsweep
