#include "mlpsweep/sweep/run_unit.hpp"

#include <numeric>

#include "details.hpp"
#include "error_tally.hpp"
#include "learner.hpp"
#include "mlpsweep/kernels/cpu.hpp"
#include "mlpsweep/train/saturation.hpp"

namespace mlpsweep {
namespace {

// Gathers the loss and the error over one or more sets of rows. The net's weights may change
// between the sets.
template <class T>
class Scorer {
 public:
  Scorer(Evaluator<T>& evaluator, const PreparedRows& prepared)
      : evaluator_(evaluator), error_(prepared.table.task, prepared.encoding) {}

  template <class Visit>
  Scorer& add(const Rows<T>& rows, Visit visit) {
    loss_ += evaluator_.total_loss(rows, [&](const Pass<T>& pass, const Rows<T>& block) {
      error_.add(pass.outputs(), block.targets);
      visit(pass, block);
    });
    rows_ += static_cast<double>(rows.count());
    return *this;
  }
  Scorer& add(const Rows<T>& rows) {
    return add(rows, [](const Pass<T>&, const Rows<T>&) {});
  }

  LossAndError result() const { return {rows_ == 0 ? NAN : loss_ / rows_, error_.value()}; }

 private:
  Evaluator<T>& evaluator_;
  ErrorTally error_;
  double loss_ = 0;
  double rows_ = 0;
};

template <class T>
void score_training(Learner<T>& learner, const PreparedRows& prepared, RunRow& run) {
  const Net<T>& net = learner.net;
  SaturationTally<T> saturation(net.architecture);
  const auto tally = [&](const Pass<T>& pass, const Rows<T>& block) {
    saturation.add(pass, block.targets);
  };
  const LossAndError train =
      Scorer(learner.evaluator, prepared).add(learner.training_rows(), tally).result();
  const LossAndError validation =
      Scorer(learner.evaluator, prepared).add(learner.validation_rows()).result();
  run.train_loss = train.loss;
  run.train_error = train.error;
  run.validation_loss = validation.loss;
  run.validation_error = validation.error;
  run.baseline_loss = net.architecture.output == Activation::softmax
                          ? prepared.baseline.cross_entropy
                          : prepared.baseline.squared_error;
  run.baseline_error = prepared.baseline.error;
  if (std::isfinite(run.train_loss)) {
    run.saturation = saturation.of_worst_hidden_layer();
    run.stuck_outputs = saturation.stuck_outputs();
    run.max_output_weight = kernels<T>().largest(net.layers.back().weights(net.parameters.data()));
  } else {
    run.stop = Stop::diverged;
  }
}

// Puts the outputs for two halves of the test rows back in the table's order.
std::vector<double> in_table_order(const std::vector<double>& outputs,
                                   const PreparedRows& prepared) {
  const auto rows = std::span(prepared.order).last(prepared.test);
  std::vector<size_t> places(rows.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::inplace_merge(places, places.end() - std::ptrdiff_t(prepared.second_half), {},
                             [&](size_t place) { return rows[place]; });
  const size_t width = prepared.encoding.outputs.size();
  std::vector<double> result;
  result.reserve(outputs.size());
  for (const size_t place : places)
    std::copy_n(&outputs[place * width], width, std::back_inserter(result));
  return result;
}

// Under `stop-on = halves`, each half of the test rows is scored with the weights that the other
// half chose. The net holds the first half's choice, and `second_choice` the second's. If that is
// empty there is only one choice, and it scores all the rows.
template <class T>
void score_test(Learner<T>& learner, const PreparedRows& prepared, Buffer<T>& second_choice,
                const Keep& keep, Result& result) {
  Scorer scorer(learner.evaluator, prepared);
  const auto keep_outputs = [&](const Pass<T>& pass, const Rows<T>& block) {
    for (size_t row = 0; keep.test_outputs && row < block.count(); ++row) {
      for (size_t k = 0; const Feature& target : prepared.encoding.outputs)
        result.test_outputs.push_back(target.decode(pass.outputs()[k++][row]));
    }
  };
  const auto score = [&](const Rows<T>& rows, double share) {
    scorer.add(rows, keep_outputs);
    if (keep.nets != KeepNets::none) result.members.push_back(learner.member(share));
  };
  if (second_choice.empty()) {
    score(learner.test_rows(), 1);
  } else {
    learner.net.parameters.swap(second_choice);
    score(learner.test_halves()[0], 0.5);
    learner.net.parameters.swap(second_choice);
    score(learner.test_halves()[1], 0.5);
  }
  result.run.test_loss = scorer.result().loss;
  result.run.test_error = scorer.result().error;
  if (keep.test_outputs && prepared.second_half > 0)
    result.test_outputs = in_table_order(result.test_outputs, prepared);
}

template <class T>
Snapshot snapshot(const Learner<T>& learner) {
  return {learner.unreduced(plain_layers(learner.net)), plain_embedding(learner.net),
          plain_gates(learner.net)};
}

template <class T>
Result run_in_precision(const Recipe& recipe, PreparedRows& prepared, const Keep& keep,
                        const std::stop_token& interrupt) {
  const FlushDenormals flush;
  const bool is_detailed = keep.trace == Trace::full;
  Learner<T> learner(recipe, prepared, interrupt);
  if (is_detailed || keep.nets != KeepNets::none) learner.remember_start();
  Snapshot initial = is_detailed ? snapshot(learner) : Snapshot{};

  const auto test = [&learner, &prepared] {
    return Scorer(learner.evaluator, prepared).add(learner.test_rows()).result();
  };
  TrainingSummary<T> summary =
      train<T>(recipe.trainer, {learner.net, learner.training_rows(), recipe.training, interrupt},
               {.evaluator = learner.evaluator,
                .validation = learner.validation_rows(),
                .stop = recipe.stop,
                .trace = keep.trace,
                .halves = learner.test_halves(),
                .score_test = test});

  Result result{.run = {.stop = summary.stop,
                        .trace = keep.trace,
                        .epochs = summary.epochs,
                        .best_epoch = summary.best_epoch,
                        .max_hidden_delta = summary.max_hidden_delta,
                        .max_output_delta = summary.max_output_delta,
                        .oscillation = summary.oscillation,
                        .effective_weights = summary.effective_weights},
                .curve = std::move(summary.traces.curve)};
  score_training(learner, prepared, result.run);
  score_test(learner, prepared, summary.second_choice, keep, result);
  if (is_detailed) {
    result.details =
        detail_arrays(prepared, std::move(initial), snapshot(learner), std::move(summary.traces));
  }
  return result;
}

}  // namespace

Result run_unit(const Recipe& recipe, PreparedRows& prepared, const Keep& keep,
                const std::stop_token& interrupt) {
  return recipe.rows.precision == Precision::float32
             ? run_in_precision<float>(recipe, prepared, keep, interrupt)
             : run_in_precision<double>(recipe, prepared, keep, interrupt);
}

}  // namespace mlpsweep
