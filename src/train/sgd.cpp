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
  void apply(const Descent<T>& stretch, size_t offset) {
    kernels_.momentum_step(stretch, momentum_, &velocity_[offset]);
  }
  const T* last_step(const T*) const { return velocity_.data(); }
  auto state() const { return std::array{velocity_.data()}; }

 private:
  const Kernels<T>& kernels_ = kernels<T>();
  T momentum_;
  Buffer<T> velocity_;
};

// Backprop with one row in each step and no momentum. It changes the weights in place, and never
// stores a gradient.
template <class T>
class PerPattern final : public Trainer<T> {
 public:
  explicit PerPattern(const Training<T>& training)
      : training_(training), presenter_(training, 2), pass_(training.net, 1) {}

  EpochReport<T> run_epoch() override {
    const size_t rows = training_.rows.count();
    PassTotals totals;
    PassTotals last;
    presenter_.begin_epoch();
    presenter_.look_ahead(0);
    for (size_t row = 0; row < rows; ++row) {
      check_interrupt(training_.interrupt);
      const T* next = row + 1 < rows ? presenter_.look_ahead(row + 1) : nullptr;
      reversed_ = !reversed_;
      last = pass_.descend(training_.net.parameters.data(), presenter_.row(row),
                           training_.options.rates,
                           {.next_inputs = next, .was_announced = row > 0, .reversed = reversed_});
      totals += last;
    }
    return {.totals = totals, .step = {.batch = &pass_, .output_delta = last.max_output_delta}};
  }

 private:
  Training<T> training_;
  Presenter<T> presenter_;
  Pass<T> pass_;
  bool reversed_ = false;
};

bool is_per_pattern(const Architecture& architecture, const TrainerOptions& options) {
  return options.batch == 1 && options.momentum == 0 && options.decay == 0 &&
         options.schedule == Schedule::constant && options.dropout == 0 &&
         !architecture.has_input_stage() && architecture.labels == 0;
}

template <class T>
std::unique_ptr<Trainer<T>> make(const Training<T>& training) {
  if (is_per_pattern(training.net.architecture, training.options))
    return std::make_unique<PerPattern<T>>(training);
  return std::make_unique<MiniBatch<T, Momentum<T>>>(training);
}

Cost sgd_cost(const Architecture& architecture, size_t rows, const TrainerOptions& options) {
  if (!is_per_pattern(architecture, options))
    return mini_batch_cost(architecture, rows, options, 1);
  // Every weight is loaded again for each row, so a multiply-add costs three times what it does in
  // a batch.
  return {.operations =
              9 * static_cast<double>(architecture.weight_count()) * static_cast<double>(rows)};
}

}  // namespace

extern constinit const TrainerKind sgd_trainer{.name = "sgd",
                                               .default_rate = 0.1,
                                               .takes = {.momentum = true},
                                               .stays_in_span = true,
                                               .cost = sgd_cost,
                                               .make_float = make<float>,
                                               .make_double = make<double>};

}  // namespace mlpsweep
