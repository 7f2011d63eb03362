#include "mlpsweep/train/train.hpp"

#include "oscillation.hpp"
#include "stop_rules.hpp"
#include "trace_recorder.hpp"

namespace mlpsweep {

template <class T>
TrainingSummary train(const TrainerKind& kind, const Training<T>& training,
                      const Monitoring<T>& monitoring) {
  const std::unique_ptr<Trainer<T>> trainer = kind.make(training);
  StopRules<T> rules(training, monitoring);
  TraceRecorder<T> trace(*trainer, training, monitoring);
  Oscillation oscillation;
  PassTotals overall;

  int epoch = 0;
  std::optional<Stop> stop;
  while (!stop && epoch < monitoring.stop.epochs) {
    const EpochReport report = trainer->run_epoch();
    stop = report.refusal;
    if (stop) break;
    ++epoch;
    overall += report.totals;
    const Pass<T>& first_row = monitoring.evaluator.show(training.rows, 0);
    oscillation.add(first_row.outputs());
    stop = rules.check(epoch, report, first_row);
    trace.record(epoch, report.totals, rules.validation_loss());
  }

  Traces traces = trace.finish();
  return {.stop = stop.value_or(Stop::epoch_limit),
          .epochs = epoch,
          .best_epoch = rules.restore_best(epoch),
          .max_hidden_delta = training.net.layers.size() > 1 ? overall.max_hidden_delta : NAN,
          .max_output_delta = overall.max_output_delta,
          .oscillation = oscillation.value(),
          .traces = std::move(traces)};
}

template TrainingSummary train(const TrainerKind&, const Training<float>&,
                               const Monitoring<float>&);
template TrainingSummary train(const TrainerKind&, const Training<double>&,
                               const Monitoring<double>&);

}  // namespace mlpsweep
