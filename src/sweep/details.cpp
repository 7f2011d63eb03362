#include "details.hpp"

#include <cmath>
#include <numeric>

namespace mlpsweep {
namespace {

Array matrix_array(std::string path, std::string description, std::string axes,
                   View<const double> matrix) {
  Array array{
      std::move(path), std::move(description), std::move(axes), {matrix.rows, matrix.columns}};
  array.values.reserve(matrix.rows * matrix.columns);
  for (size_t row = 0; row < matrix.rows; ++row)
    array.values.insert(array.values.end(), matrix[row], matrix[row] + matrix.columns);
  return array;
}

void add_rows(const PreparedRows& prepared, std::vector<Array>& arrays) {
  const size_t rows = prepared.order.size();
  arrays.push_back(matrix_array("x", "Inputs as the net saw them, before reduction.", "row,input",
                                prepared.full_inputs().view()));
  arrays.push_back(matrix_array("t", "Targets as the net saw them.", "row,output",
                                prepared.full_targets().view()));

  std::vector<double> roles(prepared.train, 0);
  roles.resize(prepared.train + prepared.validation, 1);
  roles.resize(rows, 2);
  arrays.push_back(
      {"role", "0 train, 1 validation, 2 test.", "row", {rows}, std::move(roles), true});
  arrays.push_back({"table_row",
                    "Its place among the table's rows that have a target, from 0.",
                    "row",
                    {rows},
                    {prepared.order.begin(), prepared.order.end()},
                    true});
}

// `names` are those of the outputs, the deltas and the weights.
void add_sample(NeuronSample sample, const std::array<std::string, 3>& names,
                const std::string& axis, std::vector<Array>& arrays) {
  if (sample.neurons == 0) return;
  const std::vector shape{sample.outputs.size() / sample.neurons, sample.neurons};
  const std::string axes = "step," + axis;
  arrays.push_back({"sample/" + names[0], "Neurons' outputs for the first training row.", axes,
                    shape, std::move(sample.outputs)});
  arrays.push_back({"sample/" + names[1], "Neurons' deltas for the first training row.", axes,
                    shape, std::move(sample.deltas)});
  arrays.push_back({"sample/" + names[2],
                    "Between each neuron and the first one across the output layer's weights.",
                    axes, shape, std::move(sample.weights)});
}

void add_snapshot(const std::string& prefix, Snapshot net, std::vector<Array>& arrays) {
  const std::string seen = net.embedding.inputs.empty() ? "input" : "input_or_mixture";
  add_layer_arrays(prefix, std::move(net.layers), arrays, seen);
  if (const size_t inputs = net.gates.size(); inputs > 0) {
    arrays.push_back({prefix + "gates",
                      "The factor on each input and its mixtures.",
                      "input",
                      {inputs},
                      std::move(net.gates)});
  }
  auto& [inputs, frequencies, phases, mixing] = net.embedding;
  if (inputs.empty()) return;
  arrays.push_back({prefix + "frequencies",
                    "Of each wave, in turns for a unit of its input.",
                    "embedded,wave",
                    {inputs.size(), wave_count},
                    std::move(frequencies)});
  arrays.push_back({prefix + "phases",
                    "Of each wave, in turns.",
                    "embedded,wave",
                    {inputs.size(), wave_count},
                    std::move(phases)});
  arrays.push_back({prefix + "mixing",
                    "Each wave's share in each mixture.",
                    "embedded,mixture,wave",
                    {inputs.size(), mixture_count, wave_count},
                    std::move(mixing)});
}

// A net that trained in the span of the rows did not measure the part of its first layer that lies
// outside the span. That part never changes, so it is worked out here from the full initial layer.
void add_layer_traces(LayerTraces traces, std::span<const PlainLayer> initial,
                      std::vector<Array>& arrays) {
  const auto squares = [](const std::vector<double>& values) {
    return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
  };
  const double uncounted = squares(initial.front().weights) + squares(initial.front().biases) -
                           traces.initial_first_squares;
  for (size_t i = 0; i < traces.weight_squares.size(); ++i) {
    const size_t layer = i % initial.size();
    const auto count =
        static_cast<double>(initial[layer].weights.size() + initial[layer].biases.size());
    double& all = traces.weight_squares[i];
    all = std::sqrt(std::max(all + (layer == 0 ? uncounted : 0), 0.0) / count);
    traces.change_squares[i] = std::sqrt(traces.change_squares[i] / count);
  }
  const size_t epochs = traces.epochs.size();
  const auto add = [&](const std::string& name, std::string about, std::vector<double>& values) {
    arrays.push_back({"layers/" + name,
                      std::move(about),
                      "moment,layer",
                      {epochs, initial.size()},
                      std::move(values)});
  };
  add("weight_rms", "Root mean square of a layer's weights and biases.", traces.weight_squares);
  add("weight_change", "The same of their distances from the initial ones.", traces.change_squares);
  add("delta_rms", "Of a layer's deltas for the first 128 training rows.", traces.delta_rms);
  add("delta_max", "The largest magnitude of those deltas.", traces.delta_max);
  add("saturation", "Share of outputs at a bound, or of dead relus, for those rows.",
      traces.saturation);
  arrays.push_back(
      {"layers/epoch", "Counted from 1.", "moment", {epochs}, std::move(traces.epochs), true});
}

}  // namespace

std::vector<Array> detail_arrays(const PreparedRows& prepared, Snapshot initial, Snapshot final,
                                 Traces traces) {
  std::vector<Array> arrays;
  add_rows(prepared, arrays);
  add_layer_traces(std::move(traces.layers), initial.layers, arrays);
  if (const std::vector<std::int32_t>& inputs = final.embedding.inputs; !inputs.empty()) {
    arrays.push_back({"embedded_inputs",
                      "The inputs that have waves, from 0.",
                      "embedded",
                      {inputs.size()},
                      {inputs.begin(), inputs.end()},
                      true});
  }
  add_snapshot("initial/", std::move(initial), arrays);
  add_snapshot("final/", std::move(final), arrays);
  const size_t steps = traces.sample_epochs.size();
  arrays.push_back(
      {"sample/epoch", "Counted from 1.", "step", {steps}, std::move(traces.sample_epochs), true});
  add_sample(std::move(traces.hidden), {"hidden_output", "hidden_delta", "hidden_weight"},
             "sampled_hidden", arrays);
  add_sample(std::move(traces.output), {"output", "output_delta", "output_weight"},
             "sampled_output", arrays);
  return arrays;
}

}  // namespace mlpsweep
