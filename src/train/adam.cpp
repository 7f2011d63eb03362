// Kingma and Ba (2015), Algorithm 1.
#include "mini_batch.hpp"

namespace mlpsweep {
namespace {

template <class T>
class Moments {
 public:
  explicit Moments(const Training<T>& training)
      : mean_(training.net.parameters.size()), square_(mean_.size()) {}

  void begin_step(bool is_last) {
    is_last_ = is_last;
    beta1_power_ *= adam_beta1;
    beta2_power_ *= adam_beta2;
  }
  void apply(const Descent<T>& run, size_t offset) {
    kernels_.adam_step(run,
                       {&mean_[offset], &square_[offset], static_cast<T>(1 / (1 - beta1_power_)),
                        static_cast<T>(1 / (1 - beta2_power_)), is_last_});
  }
  const T* last_step(const T* gradient) const { return gradient; }

 private:
  const Kernels<T>& kernels_ = kernels<T>();
  Buffer<T> mean_;
  Buffer<T> square_;
  double beta1_power_ = 1;
  double beta2_power_ = 1;
  bool is_last_ = false;
};

template <class T>
using Adam = MiniBatch<T, Moments<T>>;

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

}  // namespace mlpsweep
