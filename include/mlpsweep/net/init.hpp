#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "mlpsweep/net/net.hpp"

namespace mlpsweep {

enum class Init { glorot, he, shibata, nguyen_widrow, fan_in };
constexpr auto names(Init) {
  return std::to_array<std::string_view>({"glorot", "he", "shibata", "nguyen-widrow", "fan-in"});
}

struct InitOptions {
  Init method = Init::glorot;
  double scale = 1;
  size_t copies = 1;
  size_t mup_base_width = 0;  // 0 for the standard parametrization.
  double frequency_sd = 0;    // Of an embedding's waves.
  std::uint64_t seed = 0;
};

// What the Nguyen-Widrow rule needs to know of a neuron's draws: their Euclidean length, and the
// first of them.
struct DrawSummary {
  double length;
  double first;
};

// A neuron's draws from U(-1, 1), one for each input. They depend on nothing but these arguments,
// so every width, rule and trainer of a seed starts from the same ones.
DrawSummary draw_neuron(std::uint64_t seed, size_t layer, size_t neuron, std::span<double> draws);

// Turns draws into initial weights: a neuron's weights are its draws times `scale`.
class Initializer {
 public:
  struct Neuron {
    double scale;
    double bias;
  };

  Initializer(Architecture architecture, const InitOptions& options)
      : architecture_(std::move(architecture)), options_(options) {}

  std::uint64_t seed() const { return options_.seed; }

  // A hidden layer's neuron j is a copy of its neuron j % distinct(layer).
  size_t distinct(size_t layer) const { return architecture_.hidden[layer] / options_.copies; }

  Neuron neuron(size_t layer, size_t index, const DrawSummary& draws) const;

  // Fills `weights` for one neuron, and returns its bias.
  double start_neuron(size_t layer, size_t index, std::span<double> weights) const;

  template <class T>
  void start(Net<T>& net, size_t first_layer = 0) const;

 private:
  bool starts_at_zero(size_t layer) const;

  template <class T>
  void start_input_stage(Net<T>& net) const;

  Architecture architecture_;
  InitOptions options_;
};

}  // namespace mlpsweep
