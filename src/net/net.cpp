#include "mlpsweep/net/net.hpp"

namespace mlpsweep {

size_t Architecture::weight_count() const {
  size_t count = first_biases ? outputs_of(0) : 0;
  for (size_t l = 0; l <= hidden_layers; ++l)
    count += (inputs_of(l) + (l > 0 ? 1 : 0)) * outputs_of(l);
  return count;
}

template <class T>
Net<T>::Net(const Architecture& architecture) : architecture(architecture) {
  layers.reserve(architecture.hidden_layers + 1);
  size_t size = 0;
  for (size_t l = 0; l <= architecture.hidden_layers; ++l) {
    Layer layer{.inputs = architecture.inputs_of(l),
                .outputs = architecture.outputs_of(l),
                .is_output = l == architecture.hidden_layers,
                .has_biases = l > 0 || architecture.first_biases};
    layer.stride = stride_for<T>(layer.is_output ? layer.inputs : layer.outputs);
    layer.weights_at = size;
    layer.biases_at = size + layer.stride * (layer.is_output ? layer.outputs : layer.inputs);
    layer.end = size = layer.biases_at + padded<T>(layer.outputs);
    layers.push_back(layer);
  }
  parameters.resize(size);
}

template <class T>
std::vector<PlainLayer> plain_layers(const Net<T>& net) {
  std::vector<PlainLayer> result;
  for (const Layer& layer : net.layers) {
    PlainLayer& plain = result.emplace_back(PlainLayer{.inputs = layer.inputs});
    plain.weights.reserve(layer.inputs * layer.outputs);
    for (size_t j = 0; j < layer.outputs; ++j) {
      for (size_t i = 0; i < layer.inputs; ++i)
        plain.weights.push_back(net.parameters[layer.place(i, j)]);
      plain.biases.push_back(net.parameters[layer.biases_at + j]);
    }
  }
  return result;
}

template <class T>
void set_layers(Net<T>& net, std::span<const PlainLayer> layers) {
  for (size_t l = 0; l < layers.size(); ++l) {
    const Layer& layer = net.layers.at(l);
    for (size_t j = 0; j < layer.outputs; ++j) {
      for (size_t i = 0; i < layer.inputs; ++i) {
        net.parameters[layer.place(i, j)] =
            static_cast<T>(layers[l].weights.at(j * layer.inputs + i));
      }
      net.parameters[layer.biases_at + j] = static_cast<T>(layers[l].biases.at(j));
    }
  }
}

template struct Net<float>;
template struct Net<double>;
template std::vector<PlainLayer> plain_layers(const Net<float>&);
template std::vector<PlainLayer> plain_layers(const Net<double>&);
template void set_layers(Net<float>&, std::span<const PlainLayer>);
template void set_layers(Net<double>&, std::span<const PlainLayer>);

}  // namespace mlpsweep
