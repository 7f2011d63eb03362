#include "mlpsweep/train/trainer.hpp"

#include <algorithm>

#include "mlpsweep/base/names.hpp"

namespace mlpsweep {

// Each is defined in a file of its own. A new trainer is one more name here.
#define MLPSWEEP_TRAINERS                                                                        \
  sgd_trainer, adam_trainer, adamw_trainer, gdx_trainer, lm_trainer, lbfgs_trainer, scg_trainer, \
      rprop_trainer, br_trainer, ridge_trainer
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

}  // namespace mlpsweep
