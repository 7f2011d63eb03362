#include "mlpsweep/train/trainer.hpp"

#include <algorithm>

#include "mlpsweep/base/names.hpp"

namespace mlpsweep {

// Each is defined in a file of its own. A new trainer is one more name here.
#define MLPSWEEP_TRAINERS sgd_trainer, adam_trainer, gdx_trainer, lm_trainer
extern const TrainerKind MLPSWEEP_TRAINERS;

namespace {

const auto& kinds() {
  static const std::array all{MLPSWEEP_TRAINERS};
  return all;
}

}  // namespace

std::span<const std::string_view> trainer_names() {
  static const auto all = [] {
    std::vector<std::string_view> result(kinds().size());
    std::ranges::transform(kinds(), result.begin(), &TrainerKind::name);
    return result;
  }();
  return all;
}

const TrainerKind& find_trainer(std::string_view name) {
  return kinds().at(choose(name, trainer_names()));
}

// Yang et al. (2022), Tensor Programs V. With a width ratio of 1 every factor is 1.
std::vector<LayerRates> layer_rates(const TrainerKind& kind, size_t hidden_layers,
                                    const RateOptions& options) {
  const double narrowing = 1 / options.width_ratio;
  const double widening = kind.normalises_steps ? 1 : options.width_ratio;
  const double hidden_rate = options.rate * options.hidden_factor * widening;
  std::vector<LayerRates> rates;
  rates.reserve(hidden_layers + 1);
  for (size_t layer = 0; layer < hidden_layers; ++layer) {
    rates.push_back({.weights = hidden_rate * (layer == 0 ? 1 : narrowing), .biases = hidden_rate});
  }
  rates.push_back({.weights = options.rate * narrowing, .biases = options.rate});
  return rates;
}

}  // namespace mlpsweep
