#pragma once

#include <vector>

#include "mlpsweep/encode/encoding.hpp"
#include "mlpsweep/net/pass.hpp"
#include "mlpsweep/net/plain_net.hpp"

namespace mlpsweep {

// A trained net with all that it needs to take a raw table.
struct Model {
  Table schema;  // The training table's columns and task, without its values.
  Encoding encoding;
  Activation activation = Activation::relu;
  Activation output = Activation::linear;
  std::vector<PlainLayer> layers;
};

// Appends a pass's outputs, row by row, in the targets' own units.
template <class T>
void append_outputs(View<const T> outputs, const Encoding& encoding, std::vector<double>& result) {
  for (size_t row = 0; row < outputs.columns; ++row) {
    for (size_t k = 0; k < outputs.rows; ++k) {
      result.push_back(outputs[k][row] * encoding.outputs[k].spread + encoding.outputs[k].centre);
    }
  }
}

class Predictor {
 public:
  explicit Predictor(const Model& model);
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;

  // Rows x outputs, row-major, for a table whose values lie as the training table's did.
  std::vector<double> predict(const Table& table);

 private:
  const Encoding& encoding_;
  Net<double> net_;
  Pass<double> pass_;
  Matrix<double> inputs_;
  Matrix<double> no_targets_;
};

}  // namespace mlpsweep
