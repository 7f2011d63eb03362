#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "mlpsweep/model/member.hpp"
#include "mlpsweep/sweep/workload.hpp"
#include "mlpsweep/train/trace.hpp"
#include "mlpsweep/train/trainer.hpp"

namespace mlpsweep {

// A row of /runs: the scores of one unit, and how its training ended.
struct RunRow {
  std::int64_t id = 0;
  std::int32_t config = 0;
  std::int32_t split = -1;
  std::int32_t fold = -1;
  std::int32_t seed = 0;
  Stop stop = Stop::failed;
  Trace trace = Trace::none;
  std::int32_t epochs = -1;
  std::int32_t best_epoch = -1;
  double train_loss = NAN;
  double validation_loss = NAN;
  double test_loss = NAN;
  double baseline_loss = NAN;
  double train_error = NAN;
  double validation_error = NAN;
  double test_error = NAN;
  double baseline_error = NAN;
  double max_output_weight = NAN;
  double max_hidden_delta = NAN;
  double max_output_delta = NAN;
  double saturation = NAN;
  double stuck_outputs = NAN;
  double oscillation = NAN;
  double effective_weights = NAN;
  std::int64_t trace_start = 0;
  std::int64_t trace_length = 0;
  std::int64_t output_start = 0;
  std::int64_t output_length = 0;
  double seconds = 0;
  std::int32_t rank = 0;
  std::int32_t launch = 0;

  Unit unit() const { return {config, split, fold, seed}; }

  static void fields(auto&& field) {
    field(Field{"id", "A digest of the config, split, fold and seed."}, &RunRow::id);
    field(Field{"config", "A row of /configs."}, &RunRow::config);
    field(Field{"split", "Which shuffle of the data, from 0."}, &RunRow::split);
    field(Field{"fold", "Which fold was the test part, from 0."}, &RunRow::fold);
    field(Field{"seed", "Of initial weights, row order and random data, from 0."}, &RunRow::seed);
    field(Field{"stop", "Why training ended.", true}, &RunRow::stop);
    field(Field{"trace", "How much of the run was kept.", true}, &RunRow::trace);
    field(Field{"epochs", "Epochs run."}, &RunRow::epochs);
    field(Field{"best_epoch", "The epoch whose weights were kept and scored."},
          &RunRow::best_epoch);
    field(Field{"train_loss", "Mean loss of a training row."}, &RunRow::train_loss);
    field(Field{"validation_loss", "Mean loss of a validation row."}, &RunRow::validation_loss);
    field(Field{"test_loss", "Mean loss of a test row."}, &RunRow::test_loss);
    field(Field{"baseline_loss", "train_loss of the best constant outputs."},
          &RunRow::baseline_loss);
    field(Field{"train_error", "Share misclassified, or RMSE in the target's units."},
          &RunRow::train_error);
    field(Field{"validation_error", "Share misclassified, or RMSE in the target's units."},
          &RunRow::validation_error);
    field(Field{"test_error", "Share misclassified, or RMSE in the target's units."},
          &RunRow::test_error);
    field(Field{"baseline_error",
                "The error of the best constant outputs, on the rows that choose the best epoch, "
                "or else on the training rows."},
          &RunRow::baseline_error);
    field(Field{"max_output_weight", "Largest |hidden-to-output weight| at the end."},
          &RunRow::max_output_weight);
    field(Field{"max_hidden_delta", "Largest |delta| of a hidden neuron in the run."},
          &RunRow::max_hidden_delta);
    field(Field{"max_output_delta", "Largest |delta| of an output in the run."},
          &RunRow::max_output_delta);
    field(Field{"saturation",
                "The worst hidden layer's share of outputs at a bound, or of dead relus."},
          &RunRow::saturation);
    field(Field{"stuck_outputs", "Share of outputs at a bound, and not at their target."},
          &RunRow::stuck_outputs);
    field(Field{"oscillation", "Mean size of the outputs' reversals between the last epochs."},
          &RunRow::oscillation);
    field(Field{"effective_weights", "How many weights the data determine, as br estimates it."},
          &RunRow::effective_weights);
    field(Field{"trace_start", "Its first row of /traces."}, &RunRow::trace_start);
    field(Field{"trace_length", "Its rows of /traces."}, &RunRow::trace_length);
    field(Field{"output_start", "Its first row of /outputs."}, &RunRow::output_start);
    field(Field{"output_length", "Its rows of /outputs."}, &RunRow::output_length);
    field(Field{"seconds", "Wall time, with the set-up that it did not share."}, &RunRow::seconds);
    field(Field{"rank", "The MPI rank that ran it."}, &RunRow::rank);
    field(Field{"launch", "A row of /launches."}, &RunRow::launch);
  }
};

// A row of /outputs.
struct TestOutput {
  double value = NAN;

  static void fields(auto&& field) {
    field(Field{"value", "Each run's test rows x outputs, in the target's units."},
          &TestOutput::value);
  }
};

// A named array, such as those under /details/<id>/.
struct Array {
  std::string path;  // Its name, or "group/name".
  std::string description;
  std::string axes;  // A name for each, with commas between.
  std::vector<size_t> shape;
  std::vector<double> values;  // Row-major.
  bool whole = false;          // To be stored as integers.

  static void fields(auto&& field) {
    field(Field{"path"}, &Array::path);
    field(Field{"description"}, &Array::description);
    field(Field{"axes"}, &Array::axes);
    field(Field{"shape"}, &Array::shape);
    field(Field{"values"}, &Array::values);
    field(Field{"whole"}, &Array::whole);
  }
};

// Adds each layer's weights and biases, as arrays called `w0`, `b0`, `w1` and so on after `prefix`.
void add_layer_arrays(const std::string& prefix, std::vector<PlainLayer> layers,
                      std::vector<Array>& arrays, const std::string& input_axis = "input");

struct Result {
  RunRow run;
  std::vector<CurvePoint> curve;
  std::vector<double> test_outputs;
  std::vector<Array> details;
  std::vector<Member> members;  // With Keep::nets, the one or two nets that were scored.
  std::string failure;

  size_t bytes() const;

  static void fields(auto&& field) {
    field(Field{"run"}, &Result::run);
    field(Field{"curve"}, &Result::curve);
    field(Field{"test_outputs"}, &Result::test_outputs);
    field(Field{"details"}, &Result::details);
    field(Field{"members"}, &Result::members);
    field(Field{"failure"}, &Result::failure);
  }
};

}  // namespace mlpsweep
