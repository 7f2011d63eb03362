// Levenberg-Marquardt: Hagan and Menhaj (1994), MATLAB's trainlm.
#include "marquardt.hpp"

namespace mlpsweep {
namespace {

template <class T>
class LevenbergMarquardt final : public Trainer<T> {
 public:
  explicit LevenbergMarquardt(const Training<T>& training) : marquardt_(training, Damping()) {}

  EpochReport<T> run_epoch() override {
    ObjectiveValue value = marquardt_.linearise();
    if (std::isfinite(value.f)) {
      if (norm<T>(marquardt_.gradient()) < least_gradient) return {.refusal = Stop::gradient};
      const std::optional<ObjectiveValue> moved = marquardt_.advance(
          [](double mu) { return StepTerms{.damping = mu}; },
          [&](const ObjectiveValue& tried, const Buffer<T>&) { return tried.f < value.f; });
      if (!moved) return {.refusal = Stop::damping_limit};
      value.totals.loss = moved->totals.loss;
    }
    return {.totals = value.totals, .step = marquardt_.last_step()};
  }

 private:
  Marquardt<T> marquardt_;
};

}  // namespace

extern constinit const TrainerKind lm_trainer{
    .name = "lm",
    .softmax = Softmax::refused,
    .stays_in_span = true,
    .cost = normal_equations_cost,
    .make_float = make_trainer<LevenbergMarquardt, float>,
    .make_double = make_trainer<LevenbergMarquardt, double>};

}  // namespace mlpsweep
