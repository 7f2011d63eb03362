// Backprop as Rumelhart, Hinton and Williams gave it, with optional momentum and decay.
#include "mini_batch.hpp"

namespace mlpsweep {
namespace {

template <class T>
class Momentum {
 public:
  explicit Momentum(const Training<T>& training)
      : momentum_(static_cast<T>(training.options.momentum)),
        velocity_(training.net.parameters.size()) {}

  void begin_step(bool) {}
  void apply(const Descent<T>& run, size_t offset) {
    kernels_.momentum_step(run, momentum_, &velocity_[offset]);
  }
  const T* last_step(const T*) const { return velocity_.data(); }

 private:
  const Kernels<T>& kernels_ = kernels<T>();
  T momentum_;
  Buffer<T> velocity_;
};

// With one row a step and nothing to remember, no gradient is ever stored.
template <class T>
class PerPattern final : public Trainer<T> {
 public:
  explicit PerPattern(const Training<T>& training)
      : on_(training), presenter_(training, 0), pass_(training.net, 1) {}

  EpochReport run_epoch() override {
    PassTotals totals;
    presenter_.begin_epoch();
    for (size_t row = 0; row < on_.rows.count(); ++row) {
      check_interrupt(on_.interrupt);
      const T* next =
          row + 1 < on_.rows.count() ? on_.rows.inputs[presenter_.row_at(row + 1)] : nullptr;
      presenter_.prefetch(row + 4);
      totals += pass_.descend(on_.net.parameters.data(), on_.rows.slice(presenter_.row_at(row), 1),
                              on_.options.rates, next);
    }
    return {totals};
  }

  void net_changes(std::span<double> changes) override {
    pass_.net_changes(on_.options.rates, changes);
  }

 private:
  Training<T> on_;
  Presenter<T> presenter_;
  Pass<T> pass_;
};

bool is_per_pattern(const TrainerOptions& options) {
  return options.batch == 1 && options.momentum == 0 && options.decay == 0;
}

template <class T>
std::unique_ptr<Trainer<T>> make(const Training<T>& training) {
  if (is_per_pattern(training.options)) return std::make_unique<PerPattern<T>>(training);
  return std::make_unique<MiniBatch<T, Momentum<T>>>(training);
}

Cost sgd_cost(const Architecture& architecture, size_t rows, const TrainerOptions& options) {
  if (!is_per_pattern(options)) return mini_batch_cost(architecture, rows, options, 1);
  // Each weight comes from the cache for each row, so a multiply-add costs what three do in a
  // batch.
  return {.operations =
              9 * static_cast<double>(architecture.weight_count()) * static_cast<double>(rows)};
}

}  // namespace

extern constinit const TrainerKind sgd_trainer{.name = "sgd",
                                               .default_rate = 0.1,
                                               .uses_momentum = true,
                                               .cost = sgd_cost,
                                               .make_float = make<float>,
                                               .make_double = make<double>};

}  // namespace mlpsweep
