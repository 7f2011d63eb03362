// Scaled conjugate gradient: Møller (1993). The numbers in comments are his algorithm's steps.
#include "objective.hpp"

namespace mlpsweep {
namespace {

constexpr double first_lambda = 5e-7;
constexpr double least_lambda = 1e-20;
constexpr double largest_lambda = 1e10;

template <class T>
class Scg final : public Trainer<T> {
 public:
  explicit Scg(const Training<T>& training)
      : weights_(training.net.parameters),
        weight_count_(training.net.architecture.weight_count()),
        objective_(training),
        gradient_(weights_.size()),
        direction_(weights_.size()),
        step_(weights_.size()),
        trial_(weights_.size()),
        trial_gradient_(weights_.size()),
        value_(objective_.differentiate(weights_.data(), gradient_.data())) {
    turn(0);
  }

  EpochReport<T> run_epoch() override {
    if (!std::isfinite(value_.f)) return {value_.totals};
    if (norm<T>(gradient_) < least_gradient) return {.refusal = Stop::gradient};
    if (lambda_ > largest_lambda) return {.refusal = Stop::damping_limit};
    ++epoch_;
    const double squared_length = dot<T>(direction_, direction_.data());
    if (has_moved_) curvature_ = find_curvature(squared_length);  // 2.
    double delta = curvature_ + lambda_ * squared_length;         // 3.
    if (delta <= 0) {                                             // 4.
      const double raised = 2 * (lambda_ - delta / squared_length);
      delta = -delta + lambda_ * squared_length;
      lambda_ = raised;
    }
    const double mu = -dot<T>(direction_, gradient_.data());  // 5.
    const ObjectiveValue tried = try_step(mu / delta);
    const double agreement = 2 * delta * (value_.f - tried.f) / (mu * mu);  // 6.

    has_moved_ = agreement >= 0;  // 7.
    if (has_moved_) move(tried, mu);
    if (agreement >= 0.75) lambda_ = std::max(lambda_ / 4, least_lambda);
    if (!std::isfinite(agreement)) {
      // The paper does not foresee an overflow, after which its rule would make lambda NaN.
      lambda_ *= 4;
    } else if (agreement < 0.25) {
      lambda_ += delta * (1 - agreement) / squared_length;  // 8.
    }
    return {.totals = value_.totals,
            .step = has_moved_ ? objective_.step_taken(step_.data()) : Step<T>{}};
  }

 private:
  // The distance over which the curvature is measured. In float32, the paper's would be lost in
  // rounding.
  static constexpr double sigma = std::is_same_v<T, float> ? 5e-3 : 5e-5;

  ObjectiveValue try_step(double size) {
    kernels_.combine(1, weights_.data(), static_cast<T>(size), direction_.data(), trial_);
    return objective_.differentiate(trial_.data(), trial_gradient_.data());
  }

  // p'Hp, from the gradient a short way along p.
  double find_curvature(double squared_length) {
    const double size = sigma / std::sqrt(squared_length);
    try_step(size);
    kernels_.combine(1, trial_gradient_.data(), -1, gradient_.data(), trial_gradient_);
    return dot<T>(direction_, trial_gradient_.data()) / size;
  }

  void move(const ObjectiveValue& tried, double mu) {
    kernels_.combine(1, trial_.data(), -1, weights_.data(), step_);
    weights_.swap(trial_);
    gradient_.swap(trial_gradient_);
    value_ = tried;
    const double beta =
        (dot<T>(gradient_, gradient_.data()) - dot<T>(gradient_, trial_gradient_.data())) / mu;
    turn(epoch_ % weight_count_ == 0 ? 0 : beta);
  }

  // p = beta p - g
  void turn(double beta) {
    kernels_.combine(static_cast<T>(beta), direction_.data(), -1, gradient_.data(), direction_);
  }

  const Kernels<T>& kernels_ = kernels<T>();
  Buffer<T>& weights_;
  size_t weight_count_;
  Objective<T> objective_;
  Buffer<T> gradient_;
  Buffer<T> direction_;
  Buffer<T> step_;
  Buffer<T> trial_;
  Buffer<T> trial_gradient_;
  ObjectiveValue value_;
  size_t epoch_ = 0;
  double lambda_ = first_lambda;
  // p'Hp without the term in lambda, so that the paper's lambda-bar is not needed.
  double curvature_ = 0;
  bool has_moved_ = true;
};

Cost scg_cost(const Architecture& architecture, size_t rows, const TrainerOptions&) {
  const auto weights = static_cast<double>(architecture.weight_count());
  return {.operations = 6 * weights * static_cast<double>(rows), .values = 5 * weights};
}

}  // namespace

// It restarts after as many epochs as the net has weights, so it would not be exact in the span.
extern constinit const TrainerKind scg_trainer{.name = "scg",
                                               .cost = scg_cost,
                                               .make_float = make_trainer<Scg, float>,
                                               .make_double = make_trainer<Scg, double>};

}  // namespace mlpsweep
