#pragma once

#include "damping.hpp"
#include "normal_equations.hpp"
#include "objective.hpp"

namespace mlpsweep {

// The Levenberg-Marquardt steps that `lm` and `br` share.
template <class T>
class Marquardt {
 public:
  Marquardt(const Training<T>& training, Damping damping)
      : weights_(training.net.parameters),
        objective_(training),
        equations_(make_normal_equations(training)),
        damping_(damping),
        gradient_(weights_.size()),
        step_(weights_.size()),
        trial_step_(weights_.size()),
        trial_(weights_.size()) {}

  const NormalEquations<T>& equations() const { return *equations_; }
  const Buffer<T>& gradient() const { return gradient_; }
  Step<T> last_step() { return objective_.step_taken(step_.data()); }

  // Finds the objective, its gradient and the normal equations at the net's weights.
  ObjectiveValue linearise() {
    const auto add = [&](const Rows<T>& rows, size_t first) {
      equations_->add(objective_.pass(), rows, first);
    };
    const ObjectiveValue value = objective_.differentiate(weights_.data(), gradient_.data(), add);
    equations_->finish(gradient_.data());
    return value;
  }

  // Raises the damping until is_better(value, weights) accepts a step, and takes that step. Gives
  // nothing if the damping runs out. terms_for(damping) gives the StepTerms to try.
  template <class TermsFor, class IsBetter>
  std::optional<ObjectiveValue> advance(TermsFor terms_for, IsBetter is_better) {
    for (; !damping_.is_exhausted(); damping_.reject()) {
      if (!equations_->solve(terms_for(damping_.value()), trial_step_.data())) continue;
      kernels<T>().combine(1, weights_.data(), 1, trial_step_.data(), trial_);
      const ObjectiveValue tried = objective_.evaluate(trial_.data());
      if (!is_better(tried, trial_)) continue;
      damping_.accept();
      weights_.swap(trial_);
      step_.swap(trial_step_);
      return tried;
    }
    objective_.return_to_net();
    return std::nullopt;
  }

 private:
  Buffer<T>& weights_;
  Objective<T> objective_;
  std::unique_ptr<NormalEquations<T>> equations_;
  Damping damping_;
  Buffer<T> gradient_;
  Buffer<T> step_;
  Buffer<T> trial_step_;
  Buffer<T> trial_;
};

}  // namespace mlpsweep
