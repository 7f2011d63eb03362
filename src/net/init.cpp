#include "mlpsweep/net/init.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "mlpsweep/base/random.hpp"

namespace mlpsweep {
namespace {

// Neurons' active regions tile inputs in [-1, 1]: Nguyen and Widrow (1990), as MATLAB has it.
Initializer::Neuron nguyen_widrow(Activation activation, double inputs, size_t count, size_t index,
                                  const DrawSummary& draws) {
  const bool logistic = activation == Activation::logistic || activation == Activation::symmetric;
  const auto neurons = static_cast<double>(count);
  const double length = (logistic ? 4 : 2) * 0.7 * std::pow(neurons, 1 / inputs);
  const double place = count == 1 ? 0 : 2 * static_cast<double>(index) / (neurons - 1) - 1;
  return {length / draws.length, std::copysign(length, draws.first) * place};
}

}  // namespace

DrawSummary draw_neuron(std::uint64_t seed, size_t layer, size_t neuron, std::span<double> draws) {
  Random random(Purpose::weights, {seed, layer, neuron});
  double squares = 0;
  for (double& draw : draws) {
    draw = random.uniform(-1, 1);
    squares += draw * draw;
  }
  return {std::sqrt(squares), draws.front()};
}

bool Initializer::starts_at_zero(size_t layer) const {
  return layer == architecture_.hidden_layers() &&
         (options_.method == Init::shibata || options_.mup_base_width > 0);
}

Initializer::Neuron Initializer::neuron(size_t layer, size_t index,
                                        const DrawSummary& draws) const {
  const auto inputs = static_cast<double>(architecture_.inputs_of(layer));
  // Under muP the first layer's variance must not depend on the width.
  const auto outputs = static_cast<double>(layer == 0 && options_.mup_base_width > 0
                                               ? options_.mup_base_width
                                               : architecture_.outputs_of(layer));
  const double bias_draw = Random(Purpose::biases, {options_.seed, layer, index}).uniform(-1, 1);
  Neuron start{};
  switch (options_.method) {
    case Init::glorot:
      start.scale = std::sqrt(6 / (inputs + outputs));
      break;
    case Init::he:
      start.scale = std::sqrt(6 / inputs);
      break;
    case Init::shibata:
      start.scale = 0.5 * std::sqrt(1000 / inputs);  // Shibata and Ikeda, section 3, (3).
      start.bias = start.scale * bias_draw;
      break;
    case Init::fan_in:
      start.scale = 1 / std::sqrt(inputs);
      start.bias = start.scale * bias_draw;
      break;
    case Init::nguyen_widrow:
      start = layer == architecture_.hidden_layers()
                  ? Neuron{1, bias_draw}
                  : nguyen_widrow(architecture_.activation, inputs, distinct(layer), index, draws);
      break;
  }
  return {start.scale * options_.scale, start.bias * options_.scale};
}

double Initializer::start_neuron(size_t layer, size_t index, std::span<double> weights) const {
  if (layer < architecture_.hidden_layers()) index %= distinct(layer);
  const Neuron start = neuron(layer, index, draw_neuron(options_.seed, layer, index, weights));
  // Copies stay copies only if their outgoing weights are equal too.
  const size_t period = layer == 0 ? weights.size() : distinct(layer - 1);
  for (size_t i = 0; i < weights.size(); ++i) {
    weights[i] = i < period ? weights[i] * start.scale : weights[i - period];
  }
  return start.bias;
}

template <class T>
void Initializer::start_input_stage(Net<T>& net) const {
  if (architecture_.gated)
    std::fill_n(net.parameters.data() + net.gates_at, architecture_.inputs, T{1});
  const double mixing_range = 1 / std::sqrt(double{wave_count});
  T* waves = net.parameters.data() + net.waves_at;
  for (const std::int32_t input : architecture_.embedded) {
    Random random(Purpose::waves, {options_.seed, static_cast<std::uint64_t>(input)});
    for (size_t k = 0; k < wave_count; ++k) {
      // Box and Muller's normal.
      const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
      const double normal = radius * std::cos(2 * std::numbers::pi * random.uniform());
      waves[k] = static_cast<T>(options_.frequency_sd * normal);
      waves[phases_at + k] = static_cast<T>(random.uniform());
    }
    for (size_t k = mixing_at; k < wave_weights; ++k)
      waves[k] = static_cast<T>(random.uniform(-mixing_range, mixing_range));
    waves += wave_weights;
  }
}

template <class T>
void Initializer::start(Net<T>& net, size_t first_layer) const {
  start_input_stage(net);
  std::vector<double> weights;
  for (size_t l = first_layer; l < net.layers.size() && !starts_at_zero(l); ++l) {
    const Layer& layer = net.layers[l];
    weights.resize(layer.inputs);
    for (size_t j = 0; j < layer.outputs; ++j) {
      net.parameters[layer.biases_at + j] = static_cast<T>(start_neuron(l, j, weights));
      for (size_t i = 0; i < layer.inputs; ++i)
        net.parameters[layer.place(i, j)] = static_cast<T>(weights[i]);
    }
  }
}

template void Initializer::start(Net<float>&, size_t) const;
template void Initializer::start(Net<double>&, size_t) const;

}  // namespace mlpsweep
