#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "layer_recorder.hpp"
#include "mlpsweep/train/train.hpp"
#include "net_changes.hpp"

namespace mlpsweep {

// About 100 epochs, evenly spaced in the logarithm but never closer than 1, ending at the last.
class LogSchedule {
 public:
  explicit LogSchedule(int last_epoch) : last_epoch_(last_epoch) {}

  // Call it for every epoch, in order.
  bool includes(int epoch) {
    if (epoch < next_) return false;
    const double ratio =
        std::pow(static_cast<double>(last_epoch_) / epoch, 1.0 / std::max(1, --points_left_));
    next_ = std::round(epoch * ratio);
    return true;
  }

 private:
  int last_epoch_;
  int points_left_ = 100;
  double next_ = 1;
};

template <class T>
class TraceRecorder {
 public:
  TraceRecorder(const Training<T>& training, const Monitoring<T>& monitoring)
      : training_(training),
        monitoring_(monitoring),
        schedule_(monitoring.stop.epochs),
        net_changes_(training, monitoring.evaluator) {
    if (monitoring.trace != Trace::full) return;
    layers_.emplace(training, monitoring.evaluator);
    traces_.layers.initial_first_squares = layers_->initial_first_squares();
  }

  // `validation_loss` is NaN if nothing has needed it yet.
  void record(int epoch, const EpochReport<T>& report, double validation_loss) {
    if (monitoring_.trace == Trace::none) return;
    const bool is_full = monitoring_.trace == Trace::full;
    was_scheduled_ = schedule_.includes(epoch);
    step_ = report.step;
    latest_ = {.epoch = epoch,
               .train_loss = report.totals.loss / static_cast<double>(training_.rows.count()),
               .validation_loss = validation_loss,
               .max_output_delta = report.totals.max_output_delta};
    if (training_.net.layers.size() > 1) latest_.max_hidden_delta = report.totals.max_hidden_delta;
    if (was_scheduled_ || is_full) keep_point();
    if (is_full && (was_scheduled_ || epoch <= densely_sampled_epochs)) sample_neurons(epoch);
    if (layers_ && was_scheduled_) layers_->record(epoch, traces_.layers);
  }

  // Records the last epoch if the schedule missed it, so call this before the best weights are
  // restored.
  Traces finish() {
    if (!was_scheduled_) layers_ ? layers_->record(latest_.epoch, traces_.layers) : keep_point();
    return std::move(traces_);
  }

 private:
  static constexpr size_t sampled_neurons = 16;
  static constexpr int densely_sampled_epochs = 10'000;

  void keep_point() {
    CurvePoint point = latest_;
    if (std::isnan(point.validation_loss))
      point.validation_loss = monitoring_.evaluator.loss(monitoring_.validation);
    if (monitoring_.score_test) {
      const LossAndError test = monitoring_.score_test();
      point.test_loss = test.loss;
      point.test_error = test.error;
    }
    point.max_output_weight = kernels<T>().largest(output_weights());
    const std::vector<double>& changes = net_changes_.of(step_);
    if (changes.size() > 1) point.hidden_net_change = changes.front();
    if (changes.size() > 2)
      point.deep_net_change = *std::max_element(changes.begin() + 1, changes.end() - 1);
    point.output_net_change = changes.back();
    traces_.curve.push_back(point);
  }

  void sample_neurons(int epoch) {
    Pass<T>& pass = monitoring_.evaluator.show(training_.rows, 0);
    pass.backward(training_.net.parameters.data(), [](size_t) {});
    const size_t top = training_.net.layers.size() - 1;
    const View<const T> weights = output_weights();
    const auto add = [](NeuronSample& sample, T output, T delta, T weight) {
      sample.outputs.push_back(output);
      sample.deltas.push_back(delta);
      sample.weights.push_back(weight);
    };
    traces_.sample_epochs.push_back(epoch);
    traces_.output.neurons = std::min(weights.rows, sampled_neurons);
    traces_.hidden.neurons = top == 0 ? 0 : std::min(weights.columns, sampled_neurons);
    for (size_t k = 0; k < traces_.output.neurons; ++k) {
      add(traces_.output, pass.outputs()[k][0], pass.deltas(top)[k][0], weights[k][0]);
    }
    for (size_t j = 0; j < traces_.hidden.neurons; ++j) {
      const auto of_first_row = [&](View<const T> values) {
        return training_.net.layers[top - 1].is_turned ? values[j][0] : values[0][j];
      };
      add(traces_.hidden, of_first_row(pass.inputs(top)), of_first_row(pass.deltas(top - 1)),
          weights[0][j]);
    }
  }

  View<const T> output_weights() const {
    return training_.net.layers.back().weights(training_.net.parameters.data());
  }

  const Training<T>& training_;
  const Monitoring<T>& monitoring_;
  LogSchedule schedule_;
  NetChanges<T> net_changes_;
  std::optional<LayerRecorder<T>> layers_;  // Only for a full trace.
  CurvePoint latest_;
  Step<T> step_;
  bool was_scheduled_ = true;
  Traces traces_;
};

}  // namespace mlpsweep
