#pragma once

#include <vector>

#include "mlpsweep/train/trainer.hpp"

namespace mlpsweep {

struct RateOptions {
  double rate = 0;
  double hidden_factor = 1;
  double width_ratio = 1;  // Width over muP's base width; 1 for any other parametrization.
  bool scales_decay =
      // Whether to divide each layer's decay by muP's factor on its rate, so that their product
      // does not depend on the width.
      false;
  bool capped = false;  // After the first layer, rates fall as 1 / fan-in from 64 inputs on.
};

std::vector<LayerRates> layer_rates(const TrainerKind& kind, const Architecture& architecture,
                                    const RateOptions& options);

}  // namespace mlpsweep
