#include "mlpsweep/net/net.hpp"

#include <utility>

namespace mlpsweep {

size_t Architecture::weight_count() const {
  size_t count = (first_biases ? outputs_of(0) : 0) + (gated ? inputs : 0);
  for (size_t l = 0; l <= hidden_layers(); ++l)
    count += (inputs_of(l) + (l > 0 ? 1 : 0)) * outputs_of(l);
  return count + wave_weights * embedded.size() + labels * outputs_of(0);
}

template <class T>
Net<T>::Net(Architecture shape) : architecture(std::move(shape)) {
  layers.reserve(architecture.hidden_layers() + 1);
  size_t size = 0;
  for (size_t l = 0; l <= architecture.hidden_layers(); ++l) {
    Layer layer{.inputs = architecture.inputs_of(l),
                .outputs = architecture.outputs_of(l),
                .is_output = l == architecture.hidden_layers(),
                .is_turned = l == architecture.hidden_layers() || architecture.is_narrow,
                .has_biases = l > 0 || architecture.first_biases};
    layer.stride = stride_for<T>(layer.is_turned ? layer.inputs : layer.outputs);
    layer.weights_at = size;
    layer.biases_at = size + layer.stride * (layer.is_turned ? layer.outputs : layer.inputs);
    layer.end = size = layer.biases_at + padded<T>(layer.outputs);
    layers.push_back(layer);
  }
  gates_at = size;
  waves_at = gates_at + (architecture.gated ? padded<T>(architecture.inputs) : 0);
  labels_at = waves_at + wave_weights * architecture.embedded.size();
  parameters.resize(labels_at + architecture.labels * padded<T>(layers.front().outputs));
}

template struct Net<float>;
template struct Net<double>;

}  // namespace mlpsweep
