#pragma once

#include <optional>

#include "mlpsweep/encode/split.hpp"
#include "mlpsweep/sweep/config.hpp"
#include "mlpsweep/train/train.hpp"

namespace mlpsweep {

// How to cut down the inputs of a table that has more of them than it has training rows.
enum class Narrowing { none, row_span, principal_axes };

// Whether `look-up-labels` applies to a column.
inline bool has_many_labels(const Column& column) {
  return column.role == Role::input && column.levels.size() > 100;
}

// How a table becomes the rows that a net sees. Configs that agree in this share their rows.
struct RowRecipe {
  SplitPlan split;
  bool stratify = false;
  StopOn stop_on = StopOn::validation;
  std::optional<size_t> train_rows;
  double label_noise = 0;
  ClassWeights class_weights = ClassWeights::none;
  EncodingOptions encoding;
  bool looks_up_labels = false;
  Narrowing narrowing = Narrowing::none;
  Precision precision = Precision::float64;

  size_t typical_training_rows(size_t table_rows) const;
  bool narrows(size_t training_rows, size_t inputs) const;

  // The size of a worker's own copy of the encoded rows. If that is over `most_held_bytes`, and the
  // rows are not narrowed, the worker keeps no copy and encodes each block as it is needed.
  size_t encoded_bytes(size_t rows, size_t inputs, size_t outputs) const;
  static constexpr size_t most_held_bytes = size_t{48} << 20;
};

// A resolved config as the engine reads it. A Config is a row of a file, and marks what does not
// apply with NaN or -1; here everything has its own type, and a value that can be used as it is.
struct Recipe {
  RowRecipe rows;
  // Its inputs are provisional: the prepared rows decide how many there are, and which are
  // embedded.
  Architecture architecture;
  Embedding embedding = Embedding::none;
  InitOptions init;
  const TrainerKind& trainer;
  TrainerOptions training;
  StopOptions stop;

  // The size of the net that will be trained, as far as it is known before the rows are prepared.
  Architecture typical_architecture(const Table& table) const;
};

RowRecipe row_recipe_of(const Config& config);
Recipe recipe_of(const Config& config, std::uint64_t seed = 0);

}  // namespace mlpsweep
