#include "details.hpp"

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

void add_rows(const Problem& problem, std::vector<Array>& arrays) {
  const size_t rows = problem.order.size();
  arrays.push_back(matrix_array("x", "Inputs as the net saw them, before reduction.", "row,input",
                                problem.full_inputs().view()));
  Matrix<double> targets(rows, problem.encoding.outputs.size());
  encode(problem.table, problem.order, problem.encoding.outputs, targets.view());
  arrays.push_back(matrix_array("t", "Targets as the net saw them.", "row,output", targets.view()));

  std::vector<double> roles(problem.train, 0);
  roles.resize(problem.train + problem.validation, 1);
  roles.resize(rows, 2);
  arrays.push_back(
      {"role", "0 train, 1 validation, 2 test.", "row", {rows}, std::move(roles), true});
  arrays.push_back({"table_row",
                    "Its place among the table's rows that have a target, from 0.",
                    "row",
                    {rows},
                    {problem.order.begin(), problem.order.end()},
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

}  // namespace

std::vector<Array> detail_arrays(const Problem& problem, std::vector<PlainLayer> initial,
                                 std::vector<PlainLayer> final, Traces traces) {
  std::vector<Array> arrays;
  add_rows(problem, arrays);
  add_layer_arrays("initial/", std::move(initial), arrays);
  add_layer_arrays("final/", std::move(final), arrays);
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
