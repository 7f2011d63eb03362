#include "mlpsweep/model/model.hpp"

#include <numeric>

namespace mlpsweep {

Predictor::Predictor(const Model& model)
    : encoding_(model.encoding),
      net_(make_net<double>({model.activation, model.output, model.layers})),
      pass_(net_, block_rows),
      inputs_(block_rows, encoding_.inputs.size()),
      no_targets_(block_rows, encoding_.outputs.size()) {}

std::vector<double> Predictor::predict(const Table& table) {
  std::vector<double> result;
  result.reserve(table.rows * encoding_.outputs.size());
  std::vector<std::uint32_t> rows;
  for (size_t first = 0; first < table.rows; first += block_rows) {
    rows.resize(std::min(block_rows, table.rows - first));
    std::iota(rows.begin(), rows.end(), first);
    const View<double> inputs = inputs_.view().top(rows.size());
    encode(table, rows, encoding_.inputs, inputs);
    pass_.forward(net_.parameters.data(), {inputs, no_targets_.view().top(rows.size())});
    append_outputs(pass_.outputs(), encoding_, result);
  }
  return result;
}

}  // namespace mlpsweep
