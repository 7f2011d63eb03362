#pragma once

#include <optional>
#include <variant>

#include "mlpsweep/net/principal_axes.hpp"
#include "mlpsweep/net/row_span.hpp"
#include "mlpsweep/sweep/job.hpp"

namespace mlpsweep {

// A table, split and encoded, ready for any number of nets.
struct Problem {
  template <class T>
  struct Values {
    Matrix<T> inputs;
    Matrix<T> targets;
    Buffer<T> weights;  // Empty if all are 1.
  };

  Table table;
  std::vector<std::uint32_t> order;  // The table's training, validation and test rows, in turn.
  size_t train = 0;
  size_t validation = 0;
  size_t test = 0;
  Encoding encoding;
  std::optional<PrincipalAxes> axes;
  std::optional<RowSpan> span;
  std::variant<Values<double>, Values<float>> values;

  size_t inputs = 0;  // As the net sees them, before reduction.
  double constant_squared_error = 0;
  double constant_cross_entropy = 0;

  // The inputs as the net sees them, before reduction.
  Matrix<double> full_inputs(size_t spare_columns = 0) const;
};

// Whether the config's nets can be trained in the span of the rows, should that be worthwhile.
bool is_reducible(const Config& config);

// Equal for units that can share a problem.
std::uint64_t problem_key(const Config& config, const Source& source, const Unit& unit);

Problem prepare(const Config& config, const Source& source, const Unit& unit);

}  // namespace mlpsweep
