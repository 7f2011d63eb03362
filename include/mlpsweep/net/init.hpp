#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "mlpsweep/net/net.hpp"

namespace mlpsweep {

enum class Init { glorot, he, shibata, nguyen_widrow };
constexpr auto names(Init) {
  return std::to_array<std::string_view>({"glorot", "he", "shibata", "nguyen-widrow"});
}

struct InitOptions {
  Init method = Init::glorot;
  double scale = 1;
  size_t copies = 1;
  size_t mup_base_width = 0;  // 0 for the standard parametrization.
  std::uint64_t seed = 0;
};

// What a rule may need to know of a neuron's draws.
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

  Initializer(const Architecture& architecture, const InitOptions& options)
      : architecture_(architecture), options_(options) {}

  std::uint64_t seed() const { return options_.seed; }

  // Hidden neuron j is a copy of neuron j % distinct().
  size_t distinct() const { return architecture_.hidden / options_.copies; }

  Neuron neuron(size_t layer, size_t index, const DrawSummary& draws) const;

  // Fills `weights` for one neuron, and returns its bias.
  double start_neuron(size_t layer, size_t index, std::span<double> weights) const;

  template <class T>
  void start(Net<T>& net, size_t first_layer = 0) const;

 private:
  bool starts_at_zero(size_t layer) const;

  Architecture architecture_;
  InitOptions options_;
};

}  // namespace mlpsweep
