#pragma once

#include <cmath>

#include "mlpsweep/train/trainer.hpp"
#include "presenter.hpp"

namespace mlpsweep {

// `state` is how many parameter-sized vectors the step rule keeps.
inline Cost mini_batch_cost(const Architecture& architecture, size_t rows,
                            const TrainerOptions& options, double state) {
  const auto weights = static_cast<double>(architecture.weight_count());
  const auto count = static_cast<double>(rows);
  const double steps = std::ceil(count / static_cast<double>(batch_rows(options, rows)));
  return {.operations = weights * (3 * count + 8 * state * steps), .values = weights * (1 + state)};
}

// Takes one step for each batch, along the mean gradient. `Rule` turns a gradient into a step:
//
//   void begin_step(bool is_last);                      // Of its epoch.
//   void apply(const Descent<T>& run, size_t offset);  // For the parameters from `offset` on.
//   const T* last_step(const T* gradient) const;
template <class T, class Rule>
class MiniBatch final : public Trainer<T> {
 public:
  explicit MiniBatch(const Training<T>& training)
      : on_(training),
        batch_(batch_rows(training.options, training.rows.count())),
        presenter_(training, std::min(batch_, block_rows)),
        pass_(training.net, std::min(batch_, block_rows)),
        gradient_(training.net.parameters.size()),
        rule_(training),
        runs_(runs_with_one_rate()) {}

  EpochReport run_epoch() override {
    PassTotals totals;
    presenter_.begin_epoch();
    for (size_t first = 0; first < on_.rows.count(); first += batch_) {
      totals += find_gradient(first, std::min(batch_, on_.rows.count() - first));
      rule_.begin_step(first + batch_ >= on_.rows.count());
      for (const Descent<T>& run : runs_)
        rule_.apply(run, static_cast<size_t>(run.gradient - gradient_.data()));
    }
    return {totals};
  }

  void net_changes(std::span<double> changes) override {
    pass_.net_changes(rule_.last_step(gradient_.data()), changes);
  }

 private:
  PassTotals find_gradient(size_t first, size_t count) {
    const T* parameters = on_.net.parameters.data();
    const T share = 1 / static_cast<T>(count);
    PassTotals totals;
    for (size_t done = 0; done < count; done += block_rows) {
      check_interrupt(on_.interrupt);
      PassTotals block = pass_.forward(
          parameters, presenter_.take(first + done, std::min(block_rows, count - done)));
      block.max_hidden_delta = pass_.backward(parameters, [&](size_t layer) {
        pass_.add_gradient(layer, share, done == 0, gradient_.data());
      });
      totals += block;
    }
    return totals;
  }

  // Neighbours with the same rate and decay are joined: usually, the whole net.
  std::vector<Descent<T>> runs_with_one_rate() {
    std::vector<Descent<T>> runs;
    const auto add = [&](size_t first, size_t end, double rate, double decay) {
      const Descent<T> run{std::span(on_.net.parameters).subspan(first, end - first),
                           gradient_.data() + first, static_cast<T>(rate), static_cast<T>(decay)};
      if (runs.empty() || runs.back().rate != run.rate || runs.back().decay != run.decay)
        return runs.push_back(run);
      std::span<T>& joined = runs.back().weights;
      joined = {joined.data(), joined.size() + run.weights.size()};
    };
    for (size_t l = 0; l < on_.net.layers.size(); ++l) {
      const Layer& layer = on_.net.layers[l];
      add(layer.weights_at, layer.biases_at, on_.options.rates[l].weights, on_.options.decay);
      add(layer.biases_at, layer.end, on_.options.rates[l].biases, 0);
    }
    return runs;
  }

  Training<T> on_;
  size_t batch_;
  Presenter<T> presenter_;
  Pass<T> pass_;
  Buffer<T> gradient_;
  Rule rule_;
  std::vector<Descent<T>> runs_;
};

}  // namespace mlpsweep
