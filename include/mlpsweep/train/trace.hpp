#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include "mlpsweep/base/record.hpp"

namespace mlpsweep {

// In rising order of detail.
enum class Trace : std::int8_t { none, curves, full };
constexpr auto names(Trace) { return std::to_array<std::string_view>({"none", "curves", "full"}); }

struct CurvePoint {
  std::int32_t epoch = 0;
  double train_loss = NAN;
  double validation_loss = NAN;
  double test_loss = NAN;
  double test_error = NAN;
  double max_output_weight = NAN;
  double max_hidden_delta = NAN;
  double max_output_delta = NAN;
  double hidden_net_change = NAN;
  double deep_net_change = NAN;
  double output_net_change = NAN;

  static void fields(auto&& field) {
    using P = CurvePoint;
    field(Field{"epoch", "Counted from 1."}, &P::epoch);
    field(Field{"train_loss", "Mean loss of a training row, as gathered during the epoch."},
          &P::train_loss);
    field(Field{"validation_loss", "Mean loss of a validation row at the epoch's end."},
          &P::validation_loss);
    field(Field{"test_loss", "Mean loss of a test row at the epoch's end."}, &P::test_loss);
    field(Field{"test_error", "Share of test rows misclassified then, or their RMSE."},
          &P::test_error);
    field(Field{"max_output_weight", "Largest |hidden-to-output weight| at the epoch's end."},
          &P::max_output_weight);
    field(Field{"max_hidden_delta", "Largest |delta| of a hidden neuron in the epoch."},
          &P::max_hidden_delta);
    field(Field{"max_output_delta", "Largest |delta| of an output in the epoch."},
          &P::max_output_delta);
    field(
        Field{"hidden_net_change",
              "Largest change of a net input in the first hidden layer, in the epoch's last step."},
        &P::hidden_net_change);
    field(Field{"deep_net_change",
                "Largest change of a net input in the other hidden layers, in that step."},
          &P::deep_net_change);
    field(Field{"output_net_change", "Largest change of an output's net input, in that step."},
          &P::output_net_change);
  }
};

// A layer's first few neurons over time, for the first training row: epochs x neurons, row-major.
struct NeuronSample {
  std::size_t neurons = 0;
  std::vector<double> outputs;
  std::vector<double> deltas;
  // A hidden neuron's weight to the first output, or an output's from the first hidden neuron.
  std::vector<double> weights;
};

// Each layer over time. The arrays after `epochs` are epochs x layers, row-major.
struct LayerTraces {
  double initial_first_squares = 0;  // The first layer's `weight_squares` before training.
  std::vector<double> epochs;
  std::vector<double> weight_squares;  // Summed over the weights and biases.
  std::vector<double> change_squares;  // Likewise, of their distances from the initial ones.
  std::vector<double> delta_rms;
  std::vector<double> delta_max;
  std::vector<double> saturation;
};

struct Traces {
  std::vector<CurvePoint> curve;
  std::vector<double> sample_epochs;
  NeuronSample hidden;  // The last hidden layer.
  NeuronSample output;
  LayerTraces layers;
};

}  // namespace mlpsweep
