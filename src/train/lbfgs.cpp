// Limited-memory BFGS: Nocedal (1980), with the scaling of Liu and Nocedal (1989).
#include <array>
#include <limits>

#include "line_search.hpp"
#include "objective.hpp"

namespace mlpsweep {
namespace {

constexpr size_t remembered_pairs = 10;

// The last few steps s with the changes y that they made to the gradient. They stand in for the
// inverse Hessian.
template <class T>
class Curvature {
 public:
  explicit Curvature(size_t size) : steps_(slots, size), changes_(slots, size) {}

  bool empty() const { return count_ == 0; }
  void clear() { count_ = 0; }

  // Where to write the pair that remember() will take.
  std::span<T> next_step() { return steps_.view().row(next_); }
  std::span<T> next_change() { return changes_.view().row(next_); }

  // A pair that does not curve upwards would spoil every later direction, so it is left out.
  void remember() {
    const double sy = dot<T>(next_step(), changes_[next_]);
    const double yy = dot<T>(next_change(), changes_[next_]);
    if (!(sy > std::numeric_limits<T>::epsilon() * yy)) return;
    overlaps_[next_] = sy;
    scale_ = sy / yy;
    next_ = (next_ + 1) % slots;
    count_ = std::min(count_ + 1, remembered_pairs);
  }

  // The two-loop recursion, which gives -H g.
  void find_direction(const T* gradient, std::span<T> direction) const {
    const auto combine = [&](double kept, double added, const T* other) {
      kernels_.combine(static_cast<T>(kept), direction.data(), static_cast<T>(added), other,
                       direction);
    };
    kernels_.combine(-1, gradient, 0, gradient, direction);
    std::array<double, remembered_pairs> shares{};
    for (size_t age = 0; age < count_; ++age) {
      const size_t i = slot_of(age);
      shares[age] = dot<T>(direction, steps_[i]) / overlaps_[i];
      const double scale = age + 1 == count_ ? scale_ : 1;
      combine(scale, -scale * shares[age], changes_[i]);
    }
    for (size_t age = count_; age-- > 0;) {
      const size_t i = slot_of(age);
      combine(1, shares[age] - dot<T>(direction, changes_[i]) / overlaps_[i], steps_[i]);
    }
  }

 private:
  static constexpr size_t slots = remembered_pairs + 1;

  size_t slot_of(size_t age) const { return (next_ + slots - 1 - age) % slots; }

  const Kernels<T>& kernels_ = kernels<T>();
  Matrix<T> steps_;
  Matrix<T> changes_;
  std::array<double, slots> overlaps_{};  // s'y
  double scale_ = 1;
  size_t next_ = 0;
  size_t count_ = 0;
};

template <class T>
class Lbfgs final : public Trainer<T> {
 public:
  explicit Lbfgs(const Training<T>& training)
      : weights_(training.net.parameters),
        objective_(training),
        curvature_(weights_.size()),
        gradient_(weights_.size()),
        direction_(weights_.size()),
        trial_(weights_.size()),
        trial_gradient_(weights_.size()),
        value_(objective_.differentiate(weights_.data(), gradient_.data())) {}

  EpochReport<T> run_epoch() override {
    if (!std::isfinite(value_.f)) return {value_.totals};
    if (norm<T>(gradient_) < least_gradient) return {.refusal = Stop::gradient};
    std::optional<LinePoint> found = search();
    if (!found && !curvature_.empty()) {
      curvature_.clear();
      found = search();
    }
    if (!found) {
      objective_.return_to_net();
      return {.refusal = Stop::stalled};
    }

    const std::span<T> step = curvature_.next_step();
    kernels_.combine(1, trial_.data(), -1, weights_.data(), step);
    kernels_.combine(1, trial_gradient_.data(), -1, gradient_.data(), curvature_.next_change());
    curvature_.remember();
    weights_.swap(trial_);
    gradient_.swap(trial_gradient_);
    value_ = tried_;
    return {.totals = value_.totals, .step = objective_.step_taken(step.data())};
  }

 private:
  // Leaves the point that it finds in `trial_`.
  std::optional<LinePoint> search() {
    curvature_.find_direction(gradient_.data(), direction_);
    const LinePoint start{.value = value_.f, .slope = dot<T>(direction_, gradient_.data())};
    if (!(start.slope < 0)) return std::nullopt;
    // With no curvature to give a scale, the first try moves the weights by a length of 1.
    return search_line(start, curvature_.empty() ? 1 / norm<T>(direction_) : 1, [&](double step) {
      kernels_.combine(1, weights_.data(), static_cast<T>(step), direction_.data(), trial_);
      tried_ = objective_.differentiate(trial_.data(), trial_gradient_.data());
      return LinePoint{step, tried_.f, dot<T>(direction_, trial_gradient_.data())};
    });
  }

  const Kernels<T>& kernels_ = kernels<T>();
  Buffer<T>& weights_;
  Objective<T> objective_;
  Curvature<T> curvature_;
  Buffer<T> gradient_;
  Buffer<T> direction_;
  Buffer<T> trial_;
  Buffer<T> trial_gradient_;
  ObjectiveValue value_;
  ObjectiveValue tried_;
};

// A line search takes about 1.2 gradients.
Cost lbfgs_cost(const Architecture& architecture, size_t rows, const TrainerOptions&) {
  const auto weights = static_cast<double>(architecture.weight_count());
  return {.operations = (3.6 * static_cast<double>(rows) + 4 * remembered_pairs) * weights,
          .values = (2 * remembered_pairs + 6) * weights};
}

}  // namespace

extern constinit const TrainerKind lbfgs_trainer{.name = "lbfgs",
                                                 .stays_in_span = true,
                                                 .cost = lbfgs_cost,
                                                 .make_float = make_trainer<Lbfgs, float>,
                                                 .make_double = make_trainer<Lbfgs, double>};

}  // namespace mlpsweep
