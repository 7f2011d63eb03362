// Bayesian regularisation: MacKay (1992), by the Levenberg-Marquardt steps of Foresee and Hagan
// (1997). It minimises beta E_D + alpha E_W, the sums of squared errors and of squared parameters,
// and sets alpha and beta from the evidence after each step.
#include <fmt/format.h>

#include "marquardt.hpp"
#include "mlpsweep/base/error.hpp"
#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/base/text.hpp"

namespace mlpsweep {
namespace {

constexpr double br_first_damping = 0.005;
// The paper starts with alpha = 0. That would leave beta undefined in a net with more weights than
// residuals.
constexpr double first_alpha = 0.001;
// MacKay's estimates are valid only near a minimum. Before the net has fitted anything they take
// all the data for noise, and would shrink the net to a straight line for good. So alpha / beta may
// grow by at most this factor in a step.
constexpr double most_shrinkage_growth = 1.2;

template <class T>
class BayesianRegularisation final : public Trainer<T> {
 public:
  explicit BayesianRegularisation(const Training<T>& training)
      : weights_(training.net.parameters),
        residuals_(static_cast<double>(training.rows.count() * training.net.architecture.outputs)),
        marquardt_(training, Damping(br_first_damping)),
        whole_gradient_(weights_.size()),
        value_(marquardt_.linearise()) {}

  EpochReport<T> run_epoch() override {
    if (!std::isfinite(value_.f)) return {value_.totals};
    if (gradient_size() < least_gradient) return {.refusal = Stop::gradient};
    const double before = penalised(value_, weights_);
    const std::optional<ObjectiveValue> moved = marquardt_.advance(
        [&](double mu) { return StepTerms{.damping = mu / beta_, .shrinkage = alpha_ / beta_}; },
        [&](const ObjectiveValue& tried, const Buffer<T>& at) {
          return penalised(tried, at) < before;
        });
    if (!moved) return {.refusal = Stop::damping_limit};
    value_ = marquardt_.linearise();
    weigh_evidence();
    return {.totals = value_.totals, .step = marquardt_.last_step(), .effective_weights = gamma_};
  }

 private:
  static double squared_errors(const ObjectiveValue& value) { return 2 * value.totals.loss; }

  double penalised(const ObjectiveValue& value, const Buffer<T>& weights) const {
    return beta_ * squared_errors(value) + alpha_ * dot<T>(weights, weights.data());
  }

  // The length of the penalised sum's gradient. It is divided by beta and by the number of
  // residuals, so that it can be compared with `least_gradient`.
  double gradient_size() {
    kernels<T>().combine(1, marquardt_.gradient().data(),
                         static_cast<T>(2 * alpha_ / beta_ / residuals_), weights_.data(),
                         whole_gradient_);
    return norm<T>(whole_gradient_);
  }

  // Estimates alpha and beta anew. On data with no noise, alpha / beta falls until rounding hides
  // it, and the last valid estimates are then kept.
  void weigh_evidence() {
    const double gamma = marquardt_.equations().effective_weights(alpha_ / beta_).value_or(NAN);
    const double alpha = gamma / (2 * dot<T>(weights_, weights_.data()));
    const double beta = (residuals_ - gamma) / (2 * squared_errors(value_));
    if (!(alpha > 0 && beta > 0 && std::isfinite(alpha + beta))) return;
    alpha_ = std::min(alpha, most_shrinkage_growth * alpha_ / beta_ * beta);
    beta_ = beta;
    gamma_ = gamma;
  }

  const Buffer<T>& weights_;
  double residuals_;
  Marquardt<T> marquardt_;
  Buffer<T> whole_gradient_;
  ObjectiveValue value_;
  double alpha_ = first_alpha;
  double beta_ = 1;
  double gamma_ = NAN;
};

// Gamma takes one more factorisation and an inverse, in float64.
Cost br_cost(const Architecture& net, size_t rows, const TrainerOptions& options) {
  const auto size = static_cast<double>(std::min(net.weight_count(), rows * net.outputs));
  const Cost steps = normal_equations_cost(net, rows, options);
  return {.operations = steps.operations + size * size * size / 3,
          .values = steps.values + 2 * size * size};
}

void check_br(const Architecture& net, size_t, const TrainerOptions&) {
  const auto weights = static_cast<double>(net.weight_count());
  const double bytes = weights * weights * sizeof(double);
  static const double limit = memory_limit();  // A grid may ask a million times.
  if (bytes <= limit) return;
  throw InputError(fmt::format(
      "trainer = br: the Hessian of a net with {} weights is {}, and there is {} of memory; use "
      "fewer neurons, or lbfgs with decay",
      with_commas(std::llround(weights)), bytes_text(bytes), bytes_text(limit)));
}

}  // namespace

// Its penalty also shrinks what lies outside the span of the rows, so it cannot train in that span.
extern constinit const TrainerKind br_trainer{
    .name = "br",
    .takes = {.decay = false, .patience = false},
    .softmax = Softmax::refused,
    .cost = br_cost,
    .check = check_br,
    .make_float = make_trainer<BayesianRegularisation, float>,
    .make_double = make_trainer<BayesianRegularisation, double>};

}  // namespace mlpsweep
