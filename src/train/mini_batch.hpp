#pragma once

#include <cmath>

#include "dropout.hpp"
#include "mlpsweep/train/trainer.hpp"
#include "presenter.hpp"
#include "rate_schedule.hpp"
#include "touched_labels.hpp"

namespace mlpsweep {

// The rates of gates and of waves, as multiples of the rate of the first layer's weights.
inline constexpr double gate_rate_factor = 3;
inline constexpr double wave_rate_factor = 0.3;

inline double steps_in_epoch(const TrainerOptions& options, size_t rows) {
  return std::ceil(static_cast<double>(rows) / static_cast<double>(batch_rows(options, rows)));
}

// `state` is how many parameter-sized vectors the step rule keeps.
inline Cost mini_batch_cost(const Architecture& architecture, size_t rows,
                            const TrainerOptions& options, double state) {
  const auto weights = static_cast<double>(architecture.weight_count());
  const double used =
      weights - static_cast<double>(architecture.labels * architecture.outputs_of(0));
  const double per_step = 8 * state * steps_in_epoch(options, rows);
  return {.operations = used * (3 * static_cast<double>(rows) + per_step),
          .values = weights * (1 + state)};
}

// Takes one step for each batch, along the mean gradient. `Rule` turns a gradient into a step:
//
//   void begin_step(bool is_last);                  // Of its epoch.
//   void apply(Descent<T> stretch, size_t offset);  // For the parameters from `offset` on.
//   const T* last_step(const T* gradient) const;
//   auto state() const;                             // An array of its parameter-sized vectors.
template <class T, class Rule>
class MiniBatch final : public Trainer<T> {
 public:
  explicit MiniBatch(const Training<T>& training)
      : net_(training.net),
        options_(training.options),
        interrupt_(training.interrupt),
        rows_(training.rows.count()),
        batch_(batch_rows(options_, rows_)),
        presenter_(training, std::min(batch_, block_rows)),
        dropout_(training, std::min(batch_, block_rows)),
        schedule_(options_.schedule, options_.epochs * steps_in_epoch(options_, rows_)),
        pass_(net_, std::min(batch_, block_rows)),
        labels_(net_),
        gradient_(net_.parameters.size()),
        rule_(training),
        stretches_(stretches_with_one_rate()) {}

  EpochReport<T> run_epoch() override {
    PassTotals totals;
    presenter_.begin_epoch();
    for (size_t first = 0; first < rows_; first += batch_) {
      totals += find_gradient(first, std::min(batch_, rows_ - first));
      rule_.begin_step(first + batch_ >= rows_);
      take_step(schedule_.next());
    }
    return {.totals = totals, .step = {rule_.last_step(gradient_.data()), &pass_}};
  }

 private:
  PassTotals find_gradient(size_t first, size_t count) {
    const T* parameters = net_.parameters.data();
    const T share = 1 / static_cast<T>(count);
    PassTotals totals;
    for (size_t done = 0; done < count; done += block_rows) {
      check_interrupt(interrupt_);
      const size_t rows = std::min(block_rows, count - done);
      const Rows<T> taken = presenter_.take(first + done, rows);
      labels_.add(
          taken.labels, gradient_.data(), [&](size_t place) __attribute__((always_inline)) {
            __builtin_prefetch(parameters + place);
            for (const T* state : rule_.state()) __builtin_prefetch(state + place);
          });
      PassTotals block = pass_.forward(parameters, taken, dropout_.draw(rows));
      block.max_hidden_delta = pass_.backward(parameters, [&](size_t layer) {
        pass_.add_gradient(layer, share, done == 0, gradient_.data());
      });
      pass_.add_input_gradient(parameters, share, done == 0, gradient_.data());
      totals += block;
    }
    return totals;
  }

  void take_step(double rate_factor) {
    const auto apply = [&](Descent<T> stretch) {
      stretch.rate *= static_cast<T>(rate_factor);
      rule_.apply(stretch, static_cast<size_t>(stretch.gradient - gradient_.data()));
    };
    for (const Descent<T>& stretch : stretches_) apply(stretch);
    labels_.drain([&](size_t first, size_t end) {
      const Descent<T>& first_layer = stretches_.front();
      apply({parameters(first, end), &gradient_[first], first_layer.rate, first_layer.decay});
    });
    if (!net_.architecture.gated) return;
    const double gate_rate = gate_rate_factor * options_.rates.front().weights * rate_factor;
    kernels<T>().pull_to_zero(parameters(net_.gates_at, net_.waves_at),
                              static_cast<T>(options_.gate_pull * gate_rate));
  }

  std::span<T> parameters(size_t first, size_t end) const {
    return std::span(net_.parameters).subspan(first, end - first);
  }

  // Cuts the parameters into stretches that each have one rate and one decay. Neighbours that agree
  // are joined, so there is usually one stretch for the whole net.
  std::vector<Descent<T>> stretches_with_one_rate() {
    std::vector<Descent<T>> all;
    const auto add = [&](size_t first, size_t end, double rate, double decay) {
      if (first == end) return;
      const Descent<T> next{parameters(first, end), gradient_.data() + first, static_cast<T>(rate),
                            static_cast<T>(decay)};
      if (all.empty() || all.back().rate != next.rate || all.back().decay != next.decay)
        return all.push_back(next);
      std::span<T>& joined = all.back().weights;
      joined = {joined.data(), joined.size() + next.weights.size()};
    };
    for (size_t l = 0; l < net_.layers.size(); ++l) {
      const Layer& layer = net_.layers[l];
      const LayerRates& rates = options_.rates[l];
      add(layer.weights_at, layer.biases_at, rates.weights, options_.decay * rates.decay_factor);
      add(layer.biases_at, layer.end, rates.biases, 0);
    }
    const double first_rate = options_.rates.front().weights;
    add(net_.gates_at, net_.waves_at, gate_rate_factor * first_rate, 0);
    add(net_.waves_at, net_.labels_at, wave_rate_factor * first_rate, 0);
    return all;
  }

  Net<T>& net_;
  const TrainerOptions& options_;
  const std::stop_token& interrupt_;
  size_t rows_;
  size_t batch_;
  Presenter<T> presenter_;
  Dropout<T> dropout_;
  RateSchedule schedule_;
  Pass<T> pass_;
  TouchedLabels<T> labels_;
  Buffer<T> gradient_;
  Rule rule_;
  std::vector<Descent<T>> stretches_;
};

}  // namespace mlpsweep
