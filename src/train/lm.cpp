// Levenberg-Marquardt: Hagan and Menhaj (1994), MATLAB's trainlm.
#include "damping.hpp"
#include "normal_equations.hpp"
#include "objective.hpp"

namespace mlpsweep {
namespace {

constexpr double lm_least_gradient = 1e-7;

template <class T>
class LevenbergMarquardt final : public Trainer<T> {
 public:
  explicit LevenbergMarquardt(const Training<T>& training)
      : weights_(training.net.parameters),
        objective_(training),
        equations_(training),
        gradient_(weights_.size()),
        step_(weights_.size()),
        trial_step_(weights_.size()),
        trial_(weights_.size()) {}

  EpochReport<T> run_epoch() override {
    equations_.begin();
    auto [f, totals] = objective_.differentiate(
        weights_.data(), gradient_.data(),
        [&](const Rows<T>& rows, size_t first) { equations_.add(objective_.pass(), rows, first); });
    if (!std::isfinite(f)) return {.totals = totals, .step = {.change = step_.data()}};
    if (std::sqrt(Objective<T>::sum_of_squares(gradient_)) < lm_least_gradient)
      return {.refusal = Stop::gradient};
    equations_.finish(gradient_.data());

    for (; !damping_.is_exhausted(); damping_.reject()) {
      if (!equations_.solve(damping_.value(), trial_step_.data())) continue;
      kernels<T>().combine(1, weights_.data(), 1, trial_step_.data(), trial_);
      const auto tried = objective_.evaluate(trial_.data(), no_more_work);
      if (!(tried.f < f)) continue;
      damping_.accept();
      weights_.swap(trial_);
      step_.swap(trial_step_);
      totals.loss = tried.totals.loss;
      return {.totals = totals, .step = {.change = step_.data()}};
    }
    return {.refusal = Stop::damping_limit};
  }

 private:
  Buffer<T>& weights_;
  Objective<T> objective_;
  NormalEquations<T> equations_;
  Damping damping_;
  Buffer<T> gradient_;
  Buffer<T> step_;
  Buffer<T> trial_step_;
  Buffer<T> trial_;
};

Cost lm_cost(const Architecture& architecture, size_t rows, const TrainerOptions& options) {
  return NormalEquations<double>::cost(architecture, rows, options.decay);
}

}  // namespace

extern constinit const TrainerKind lm_trainer{
    .name = "lm",
    .softmax = Softmax::refused,
    .stays_in_span = true,
    .cost = lm_cost,
    .make_float = make_trainer<LevenbergMarquardt, float>,
    .make_double = make_trainer<LevenbergMarquardt, double>};

}  // namespace mlpsweep
