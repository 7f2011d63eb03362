// Resilient backpropagation without backtracking: iRprop- of Igel and Hüsken (2000).
#include <algorithm>

#include "objective.hpp"

namespace mlpsweep {
namespace {

template <class T>
class Rprop final : public Trainer<T> {
 public:
  explicit Rprop(const Training<T>& training)
      : weights_(training.net.parameters),
        objective_(training),
        gradient_(weights_.size()),
        sizes_(weights_.size(), first_size),
        step_(weights_.size()) {
    objective_.differentiate(weights_.data(), gradient_.data());
  }

  EpochReport<T> run_epoch() override {
    if (norm<T>(gradient_) < least_gradient) return {.refusal = Stop::gradient};
    for (size_t i = 0; i < weights_.size(); ++i) {
      const T downhill = sign(-gradient_[i]);
      // A step of 0 is the paper's gradient that was set to 0 after a change of sign.
      const T agreement = downhill * sign(step_[i]);
      const T factor = agreement > 0 ? growth : agreement < 0 ? cut : 1;
      sizes_[i] = std::clamp(sizes_[i] * factor, least_size, largest_size);
      step_[i] = agreement < 0 ? 0 : downhill * sizes_[i];
      weights_[i] += step_[i];
    }
    return {.totals = objective_.differentiate(weights_.data(), gradient_.data()).totals,
            .step = objective_.step_taken(step_.data())};
  }

 private:
  static constexpr T first_size = static_cast<T>(0.0125);
  static constexpr T growth = static_cast<T>(1.2);
  static constexpr T cut = 0.5;
  static constexpr T least_size = static_cast<T>(1e-12);  // One that reached 0 could never grow.
  static constexpr T largest_size = 50;

  static T sign(T value) { return static_cast<T>(value > 0) - static_cast<T>(value < 0); }

  Buffer<T>& weights_;
  Objective<T> objective_;
  Buffer<T> gradient_;
  Buffer<T> sizes_;
  Buffer<T> step_;
};

Cost rprop_cost(const Architecture& architecture, size_t rows, const TrainerOptions&) {
  const auto weights = static_cast<double>(architecture.weight_count());
  return {.operations = (3 * static_cast<double>(rows) + 20) * weights, .values = 3 * weights};
}

}  // namespace

extern constinit const TrainerKind rprop_trainer{.name = "rprop",
                                                 .normalises_steps = true,
                                                 .cost = rprop_cost,
                                                 .make_float = make_trainer<Rprop, float>,
                                                 .make_double = make_trainer<Rprop, double>};

}  // namespace mlpsweep
