#pragma once

#include <optional>
#include <variant>

#include "mlpsweep/encode/subsets.hpp"
#include "mlpsweep/net/principal_axes.hpp"
#include "mlpsweep/net/row_span.hpp"
#include "mlpsweep/sweep/recipe.hpp"
#include "mlpsweep/sweep/workload.hpp"

namespace mlpsweep {

// The scores of a net that ignores its inputs, and always gives the mean of the training targets.
struct Baseline {
  double squared_error = 0;  // These two are losses, on the training rows.
  double cross_entropy = 0;
  double error = NAN;  // On the rows that choose an epoch, or else the training rows.
};

// A table, split and encoded, ready for any number of nets.
struct PreparedRows {
  template <class T>
  struct Values {
    Matrix<T> inputs;  // These two have no rows if they would be too large to hold.
    Matrix<T> targets;
    Buffer<T> weights;  // Empty if all are 1.
  };

  Table table;
  RowNumbers order;   // The table's training, validation and test rows, in turn.
  RowNumbers donors;  // With label noise, the row that each of those takes its targets from.
  size_t train = 0;
  size_t validation = 0;
  size_t test = 0;
  size_t second_half = 0;  // With `stop-on = halves`, this many test rows come after the others.
  Encoding encoding;
  std::optional<PrincipalAxes> axes;
  std::optional<RowSpan> span;
  std::variant<Values<double>, Values<float>> values;

  std::vector<std::int32_t> labels;  // Rows x looked-up columns.

  size_t inputs = 0;  // As the net sees them, before reduction, and without looked-up labels.
  Baseline baseline;

  // The inputs as the net sees them, before reduction.
  Matrix<double> full_inputs(size_t spare_columns = 0) const;
  Matrix<double> full_targets() const;

  const RowNumbers& target_rows() const { return donors.empty() ? order : donors; }
  // The outputs' features without their clamp. A clamp limits a net's outputs, and must not change
  // the targets that they are compared with.
  std::vector<Feature> target_features() const;

  size_t bytes() const;
};

// A digest that is equal for units that can share their prepared rows. The second form saves
// working out the recipe again.
std::uint64_t rows_key(const Config& config, const Source& source, const Unit& unit);
std::uint64_t rows_key(const Config& config, const RowRecipe& recipe, const Source& source,
                       const Unit& unit);

PreparedRows prepare(const RowRecipe& recipe, const Source& source, const Unit& unit);

// Throws an InputError if the source is too small for some config's split or `train-rows`, in any
// fold of the first `splits` shuffles.
void check_rows(std::span<const Config> configs, const Source& source, int splits);

}  // namespace mlpsweep
