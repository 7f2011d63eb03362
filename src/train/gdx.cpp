// Full-batch descent with momentum and an adaptive rate: Vogl et al. (1988), MATLAB's traingdx.
#include "objective.hpp"

namespace mlpsweep {
namespace {

constexpr double first_rate = 0.01;
constexpr double momentum = 0.9;
constexpr double rate_growth = 1.05;
constexpr double rate_cut = 0.7;
constexpr double largest_rise = 1.04;
constexpr double gdx_least_gradient = 1e-5;

template <class T>
class Gdx final : public Trainer<T> {
 public:
  explicit Gdx(const Training<T>& training)
      : weights_(training.net.parameters),
        objective_(training),
        trial_(weights_.size()),
        gradient_(weights_.size()),
        trial_gradient_(weights_.size()),
        step_(weights_.size()),
        value_(objective_.differentiate(weights_.data(), gradient_.data())) {
    steer(0, 1);
  }

  EpochReport<T> run_epoch() override {
    if (norm<T>(gradient_) < gdx_least_gradient) return {.refusal = Stop::gradient};
    steer(momentum, 1 - momentum);
    kernels_.combine(1, weights_.data(), 1, step_.data(), trial_);
    const ObjectiveValue tried = objective_.differentiate(trial_.data(), trial_gradient_.data());
    const bool moved = std::isfinite(tried.f) && tried.f <= largest_rise * value_.f;
    if (moved) {
      if (tried.f < value_.f) rate_ *= rate_growth;
      value_ = tried;
      weights_.swap(trial_);
      gradient_.swap(trial_gradient_);
    } else {
      rate_ *= rate_cut;
      steer(0, 1);
    }
    return {.totals = value_.totals,
            .step = moved ? objective_.step_taken(step_.data()) : Step<T>{}};
  }

 private:
  // step = kept * step - share * rate * gradient
  void steer(double kept, double share) {
    kernels_.combine(static_cast<T>(kept), step_.data(), static_cast<T>(-share * rate_),
                     gradient_.data(), step_);
  }

  const Kernels<T>& kernels_ = kernels<T>();
  Buffer<T>& weights_;
  Objective<T> objective_;
  Buffer<T> trial_;
  Buffer<T> gradient_;
  Buffer<T> trial_gradient_;
  Buffer<T> step_;
  ObjectiveValue value_;
  double rate_ = first_rate;
};

Cost gdx_cost(const Architecture& architecture, size_t rows, const TrainerOptions&) {
  const auto weights = static_cast<double>(architecture.weight_count());
  return {.operations = 3 * weights * static_cast<double>(rows), .values = 4 * weights};
}

}  // namespace

extern constinit const TrainerKind gdx_trainer{.name = "gdx",
                                               .softmax = Softmax::allowed,
                                               .stays_in_span = true,
                                               .cost = gdx_cost,
                                               .make_float = make_trainer<Gdx, float>,
                                               .make_double = make_trainer<Gdx, double>};

}  // namespace mlpsweep
