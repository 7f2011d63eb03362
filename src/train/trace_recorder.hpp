#pragma once

#include <algorithm>
#include <utility>

#include "mlpsweep/train/train.hpp"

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
  TraceRecorder(Trainer<T>& trainer, const Training<T>& training, const Monitoring<T>& monitoring)
      : trainer_(trainer), on_(training), with_(monitoring), schedule_(monitoring.stop.epochs) {}

  // `validation_loss` is NaN if nothing has needed it yet.
  void record(int epoch, const PassTotals& totals, double validation_loss) {
    if (with_.trace == Trace::none) return;
    const bool scheduled = schedule_.includes(epoch);
    skipped_ = {.epoch = epoch,
                .train_loss = totals.loss / static_cast<double>(on_.rows.count()),
                .validation_loss = validation_loss,
                .max_output_delta = totals.max_output_delta};
    if (on_.net.layers.size() > 1) skipped_->max_hidden_delta = totals.max_hidden_delta;
    if (scheduled || with_.trace == Trace::full) keep_point();
    if (with_.trace == Trace::full && (scheduled || epoch <= densely_sampled_epochs))
      sample_neurons(epoch);
  }

  // Adds the last epoch, so call it before the weights change.
  Traces finish() {
    if (skipped_) keep_point();
    return std::move(traces_);
  }

 private:
  static constexpr size_t sampled_neurons = 16;
  static constexpr int densely_sampled_epochs = 10'000;

  void keep_point() {
    CurvePoint point = *std::exchange(skipped_, std::nullopt);
    if (std::isnan(point.validation_loss))
      point.validation_loss = with_.evaluator.loss(with_.validation);
    point.max_output_weight = kernels<T>().largest(output_weights());
    changes_.resize(on_.net.layers.size());
    trainer_.net_changes(changes_);
    if (changes_.size() > 1) point.hidden_net_change = changes_.front();
    if (changes_.size() > 2)
      point.deep_net_change = *std::max_element(changes_.begin() + 1, changes_.end() - 1);
    point.output_net_change = changes_.back();
    traces_.curve.push_back(point);
  }

  void sample_neurons(int epoch) {
    Pass<T>& pass = with_.evaluator.show(on_.rows, 0);
    pass.backward(on_.net.parameters.data(), [](size_t) {});
    const size_t top = on_.net.layers.size() - 1;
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
      add(traces_.hidden, pass.inputs(top)[0][j], pass.deltas(top - 1)[0][j], weights[0][j]);
    }
  }

  View<const T> output_weights() const {
    return on_.net.layers.back().weights(on_.net.parameters.data());
  }

  Trainer<T>& trainer_;
  const Training<T>& on_;
  const Monitoring<T>& with_;
  LogSchedule schedule_;
  std::optional<CurvePoint> skipped_;  // The latest epoch, unless it was kept.
  std::vector<double> changes_;
  Traces traces_;
};

}  // namespace mlpsweep
