#include "mlpsweep/train/rates.hpp"

#include <algorithm>

namespace mlpsweep {

// Yang et al. (2022), Tensor Programs V. With a width ratio of 1 every factor is 1.
std::vector<LayerRates> layer_rates(const TrainerKind& kind, const Architecture& architecture,
                                    const RateOptions& options) {
  constexpr double capped_fan_in = 64;
  std::vector<LayerRates> rates(architecture.hidden_layers() + 1);
  for (size_t layer = 0; layer < rates.size(); ++layer) {
    const bool is_hidden = layer < architecture.hidden_layers();
    const double widening = is_hidden && !kind.normalises_steps ? options.width_ratio : 1;
    const double narrowing = is_hidden && layer == 0 ? 1 : 1 / options.width_ratio;
    const double rate = options.rate * (is_hidden ? options.hidden_factor : 1) * widening;
    const auto fan_in = static_cast<double>(architecture.inputs_of(layer));
    const double cap = options.capped && layer > 0 ? std::min(1.0, capped_fan_in / fan_in) : 1;
    rates[layer] = {.weights = rate * narrowing * cap,
                    .biases = rate,
                    .decay_factor = options.scales_decay ? 1 / (widening * narrowing) : 1};
  }
  return rates;
}

}  // namespace mlpsweep
