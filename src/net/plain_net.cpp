#include "mlpsweep/net/plain_net.hpp"

#include <stdexcept>

namespace mlpsweep {
namespace {

// Calls visit(array, place in it, place in the parameters) for each weight of the embedding.
template <class T>
void for_each_wave_weight(const Net<T>& net, auto& embedding, auto visit) {
  for (size_t e = 0; e < net.architecture.embedded.size(); ++e) {
    const auto part = [&](auto& array, size_t first, size_t count) {
      for (size_t k = 0; k < count; ++k)
        visit(array, e * count + k, net.waves_at + e * wave_weights + first + k);
    };
    part(embedding.frequencies, 0, wave_count);
    part(embedding.phases, phases_at, wave_count);
    part(embedding.mixing, mixing_at, mixture_count * wave_count);
  }
}

}  // namespace

Architecture PlainNet::architecture() const {
  const size_t mixtures = mixture_count * embedding.inputs.size();
  if (layers.at(0).inputs < mixtures) throw std::out_of_range("a net has too few inputs");
  Architecture result{.inputs = layers.front().inputs - mixtures,
                      .outputs = layers.back().biases.size(),
                      .activation = activation,
                      .output = output,
                      .embedded = embedding.inputs};
  for (const PlainLayer& layer : std::span(layers).first(layers.size() - 1))
    result.hidden.push_back(layer.biases.size());
  for (const std::int32_t input : embedding.inputs) {
    if (static_cast<size_t>(input) >= result.inputs)
      throw std::out_of_range("a net embeds an input that it does not have");
  }
  return result;
}

template <class T>
std::vector<PlainLayer> plain_layers(const Net<T>& net) {
  std::vector<PlainLayer> result;
  for (const Layer& layer : net.layers) {
    const View<const T> labels =
        net.label_weights(net.parameters.data()).top(result.empty() ? net.architecture.labels : 0);
    const size_t before_labels = result.empty() ? net.architecture.inputs : layer.inputs;
    PlainLayer& plain = result.emplace_back(PlainLayer{.inputs = layer.inputs + labels.rows});
    plain.weights.reserve(plain.inputs * layer.outputs);
    for (size_t j = 0; j < layer.outputs; ++j) {
      const auto add = [&](size_t first, size_t end) {
        for (size_t i = first; i < end; ++i)
          plain.weights.push_back(net.parameters[layer.place(i, j)]);
      };
      add(0, before_labels);
      for (size_t i = 0; i < labels.rows; ++i) plain.weights.push_back(labels[i][j]);
      add(before_labels, layer.inputs);
      plain.biases.push_back(net.parameters[layer.biases_at + j]);
    }
  }
  return result;
}

template <class T>
PlainEmbedding plain_embedding(const Net<T>& net) {
  PlainEmbedding embedding{.inputs = net.architecture.embedded};
  for_each_wave_weight(net, embedding, [&](std::vector<double>& array, size_t, size_t place) {
    array.push_back(net.parameters[place]);
  });
  return embedding;
}

template <class T>
std::vector<double> plain_gates(const Net<T>& net) {
  if (!net.architecture.gated) return {};
  const T* first = net.parameters.data() + net.gates_at;
  std::vector<double> gates(first, first + net.architecture.inputs);
  gates.resize(gates.size() + net.architecture.labels, 1);
  return gates;
}

template <class T>
PlainNet plain_net(const Net<T>& net) {
  PlainNet plain{net.architecture.activation, net.architecture.output, plain_layers(net),
                 plain_embedding(net)};
  if (!net.architecture.gated) return plain;
  std::vector<double> gates = plain_gates(net);
  for (const std::int32_t input : plain.embedding.inputs)
    gates.insert(gates.end(), mixture_count, net.parameters[net.gates_at + input]);
  for (size_t i = 0; double& weight : plain.layers.front().weights)
    weight *= gates[i++ % gates.size()];
  return plain;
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

template <class T>
Net<T> make_net(const PlainNet& plain) {
  Net<T> net(plain.architecture());
  set_layers(net, plain.layers);
  for_each_wave_weight(net, plain.embedding,
                       [&](const std::vector<double>& array, size_t index, size_t place) {
                         net.parameters[place] = static_cast<T>(array.at(index));
                       });
  return net;
}

template PlainNet plain_net(const Net<float>&);
template PlainNet plain_net(const Net<double>&);
template Net<float> make_net(const PlainNet&);
template Net<double> make_net(const PlainNet&);
template std::vector<PlainLayer> plain_layers(const Net<float>&);
template std::vector<PlainLayer> plain_layers(const Net<double>&);
template PlainEmbedding plain_embedding(const Net<float>&);
template PlainEmbedding plain_embedding(const Net<double>&);
template std::vector<double> plain_gates(const Net<float>&);
template std::vector<double> plain_gates(const Net<double>&);
template void set_layers(Net<float>&, std::span<const PlainLayer>);
template void set_layers(Net<double>&, std::span<const PlainLayer>);

}  // namespace mlpsweep
