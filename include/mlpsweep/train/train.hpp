#pragma once

#include <array>
#include <functional>

#include "mlpsweep/train/evaluator.hpp"
#include "mlpsweep/train/trace.hpp"
#include "mlpsweep/train/trainer.hpp"

namespace mlpsweep {

struct StopOptions {
  int epochs = 0;
  int patience = 0;      // 0 for no early stopping.
  double tolerance = 0;  // On the largest error of any training output; 0 for none.
};

struct LossAndError {
  double loss = NAN;
  double error = NAN;
};

template <class T>
struct Monitoring {
  Evaluator<T>& evaluator;
  Rows<T> validation;  // With patience, these choose the epoch whose weights are kept.
  StopOptions stop;
  Trace trace = Trace::none;
  // With `stop-on = halves`, the two halves of the test rows take the place of validation rows.
  // Each half chooses an epoch, even without patience.
  std::array<Rows<T>, 2> halves{};
  // Scores the test rows as the net stands. It is only for traces, and no stop rule can see it.
  std::function<LossAndError()> score_test{};
};

template <class T>
struct TrainingSummary {
  Stop stop = Stop::epoch_limit;
  int epochs = 0;
  // The net is left with this epoch's weights. Under halves it is the first half's choice.
  int best_epoch = 0;
  Buffer<T> second_choice{};  // The second half's weights, if they are of another epoch.
  double effective_weights = NAN;
  double max_hidden_delta = 0;
  double max_output_delta = 0;
  double oscillation = 0;
  Traces traces{};
};

template <class T>
TrainingSummary<T> train(const TrainerKind& kind, const Training<T>& training,
                         const Monitoring<T>& monitoring);

}  // namespace mlpsweep
