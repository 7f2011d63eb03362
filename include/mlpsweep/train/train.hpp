#pragma once

#include "mlpsweep/train/evaluator.hpp"
#include "mlpsweep/train/trace.hpp"
#include "mlpsweep/train/trainer.hpp"

namespace mlpsweep {

struct StopOptions {
  int epochs = 0;
  int patience = 0;      // 0, or no validation rows: no early stopping.
  double tolerance = 0;  // On the largest error of any training output; 0 for none.
};

struct TrainingSummary {
  Stop stop = Stop::epoch_limit;
  int epochs = 0;
  int best_epoch = 0;  // The one whose weights the net is left with.
  double max_hidden_delta = 0;
  double max_output_delta = 0;
  double oscillation = 0;
  Traces traces;
};

template <class T>
struct Monitoring {
  Evaluator<T>& evaluator;
  Rows<T> validation;
  StopOptions stop;
  Trace trace = Trace::none;
};

template <class T>
TrainingSummary train(const TrainerKind& kind, const Training<T>& training,
                      const Monitoring<T>& monitoring);

}  // namespace mlpsweep
