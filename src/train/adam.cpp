// Kingma and Ba (2015), Algorithm 1; and AdamW, Loshchilov and Hutter (2019), which differs only in
// that decay shrinks the weights directly and does not pass through the moments.
#include <utility>

#include "mini_batch.hpp"

namespace mlpsweep {
namespace {

template <class T, bool DecouplesDecay>
class AdamRule {
 public:
  explicit AdamRule(const Training<T>& training)
      : beta2_(training.options.beta2),
        mean_(training.net.parameters.size()),
        square_(mean_.size()) {}

  void begin_step(bool is_last) {
    beta1_power_ *= adam_beta1;
    beta2_power_ *= beta2_;
    state_ = {.mean_correction = static_cast<T>(1 / (1 - beta1_power_)),
              .square_correction = static_cast<T>(1 / (1 - beta2_power_)),
              .keeps_step = is_last,
              .square_share = static_cast<T>(1 - beta2_)};
  }
  void apply(Descent<T> stretch, size_t offset) {
    state_.mean = &mean_[offset];
    state_.square = &square_[offset];
    if constexpr (DecouplesDecay) state_.shrinkage = stretch.rate * std::exchange(stretch.decay, 0);
    kernels_.adam_step(stretch, state_);
  }
  const T* last_step(const T* gradient) const { return gradient; }
  auto state() const { return std::array{mean_.data(), square_.data()}; }

 private:
  const Kernels<T>& kernels_ = kernels<T>();
  double beta2_;
  Buffer<T> mean_;
  Buffer<T> square_;
  double beta1_power_ = 1;
  double beta2_power_ = 1;
  AdamState<T> state_{};
};

template <class T>
using Adam = MiniBatch<T, AdamRule<T, false>>;

template <class T>
using AdamW = MiniBatch<T, AdamRule<T, true>>;

Cost adam_cost(const Architecture& architecture, size_t rows, const TrainerOptions& options) {
  return mini_batch_cost(architecture, rows, options, 2);
}

}  // namespace

extern constinit const TrainerKind adam_trainer{.name = "adam",
                                                .default_rate = 0.01,
                                                .normalises_steps = true,
                                                .cost = adam_cost,
                                                .make_float = make_trainer<Adam, float>,
                                                .make_double = make_trainer<Adam, double>};

extern constinit const TrainerKind adamw_trainer{.name = "adamw",
                                                 .default_rate = 0.01,
                                                 .takes = {.beta2 = true},
                                                 .normalises_steps = true,
                                                 .cost = adam_cost,
                                                 .make_float = make_trainer<AdamW, float>,
                                                 .make_double = make_trainer<AdamW, double>};

}  // namespace mlpsweep
