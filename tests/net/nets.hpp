#pragma once

#include "mlpsweep/net/plain_net.hpp"
#include "support/activations.hpp"
#include "support/gap.hpp"
#include "support/matrices.hpp"

namespace mlpsweep::test {

// A layer's net inputs, the slow and obvious way.
inline Values net_inputs(const PlainLayer& layer, std::span<const double> x) {
  return tabulate(layer.biases.size(), 1, [&](size_t j, size_t) {
    return layer.biases[j] +
           sum(x.size(), [&](size_t i) { return layer.weights[j * x.size() + i] * x[i]; });
  });
}

inline Values flat(const std::vector<PlainLayer>& layers) {
  Values values;
  for (const PlainLayer& layer : layers) {
    values.insert(values.end(), layer.weights.begin(), layer.weights.end());
    values.insert(values.end(), layer.biases.begin(), layer.biases.end());
  }
  return values;
}

}  // namespace mlpsweep::test
