#pragma once

#include <span>
#include <vector>

#include "mlpsweep/base/matrix.hpp"
#include "mlpsweep/kernels/kernels.hpp"

namespace mlpsweep {

struct Architecture {
  size_t inputs = 0;
  size_t hidden = 0;
  size_t hidden_layers = 0;
  size_t outputs = 0;
  Activation activation = Activation::relu;
  Activation output = Activation::linear;
  bool first_biases = true;  // False in the span of the rows, which takes the biases in.

  size_t inputs_of(size_t layer) const { return layer == 0 ? inputs : hidden; }
  size_t outputs_of(size_t layer) const { return layer == hidden_layers ? outputs : hidden; }
  size_t weight_count() const;  // Biases too.
};

// Where one layer lies in a flat vector of parameters: its weights, then its biases. Vectors always
// run along the hidden neurons, so that few outputs or odd inputs waste no lanes. That makes a
// hidden layer's weights inputs x outputs, and the output layer's outputs x inputs.
struct Layer {
  size_t inputs;
  size_t outputs;
  bool is_output;
  bool has_biases;
  size_t stride;
  size_t weights_at;
  size_t biases_at;
  size_t end;

  template <class T>
  View<T> weights(T* parameters) const {
    return {parameters + weights_at, is_output ? outputs : inputs, is_output ? inputs : outputs,
            stride};
  }
  template <class T>
  View<T> biases(T* parameters) const {
    return {parameters + biases_at, 1, outputs, 0};
  }
  size_t place(size_t input, size_t output) const {
    return weights_at + (is_output ? output * stride + input : input * stride + output);
  }
};

// Gradients, steps and the trainers' other state share the layout of `parameters`.
template <class T>
struct Net {
  explicit Net(const Architecture& architecture);

  Architecture architecture;
  std::vector<Layer> layers;
  Buffer<T> parameters;
};

// A layer as people and files see it: `weights` is outputs x inputs, row-major, with no padding.
struct PlainLayer {
  size_t inputs = 0;
  std::vector<double> weights;
  std::vector<double> biases;
};

template <class T>
std::vector<PlainLayer> plain_layers(const Net<T>& net);

template <class T>
void set_layers(Net<T>& net, std::span<const PlainLayer> layers);

}  // namespace mlpsweep
