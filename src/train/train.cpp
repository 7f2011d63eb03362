#include "mlpsweep/train/train.hpp"

#include "oscillation.hpp"
#include "stop_rules.hpp"
#include "trace_recorder.hpp"

namespace mlpsweep {

template <class T>
TrainingSummary<T> train(const TrainerKind& kind, const Training<T>& training,
                         const Monitoring<T>& monitoring) {
  const std::unique_ptr<Trainer<T>> trainer = kind.make(training);
  StopRules<T> rules(training, monitoring);
  TraceRecorder<T> trace(training, monitoring);
  Oscillation oscillation;
  PassTotals overall;

  TrainingSummary<T> summary;
  std::optional<Stop> stop;
  while (!stop && summary.epochs < monitoring.stop.epochs) {
    const EpochReport<T> report = trainer->run_epoch();
    stop = report.refusal;
    if (stop) break;
    summary.best_epoch = ++summary.epochs;
    summary.effective_weights = report.effective_weights;
    overall += report.totals;
    const Pass<T>& first_row = monitoring.evaluator.show(training.rows, 0);
    oscillation.add(first_row.outputs());
    stop = rules.check(summary.epochs, report, first_row);
    trace.record(summary.epochs, report, rules.validation_loss());
  }

  summary.stop = stop.value_or(Stop::epoch_limit);
  summary.max_hidden_delta = training.net.layers.size() > 1 ? overall.max_hidden_delta : NAN;
  summary.max_output_delta = overall.max_output_delta;
  summary.oscillation = oscillation.value();
  summary.traces = trace.finish();
  rules.restore_best(summary);
  return summary;
}

template TrainingSummary<float> train(const TrainerKind&, const Training<float>&,
                                      const Monitoring<float>&);
template TrainingSummary<double> train(const TrainerKind&, const Training<double>&,
                                       const Monitoring<double>&);

}  // namespace mlpsweep
