#pragma once

#include <optional>

#include "mlpsweep/encode/split.hpp"
#include "mlpsweep/sweep/config.hpp"
#include "mlpsweep/train/train.hpp"

namespace mlpsweep {

// What may be done to rows that have more inputs than there are training rows.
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

  // What a worker's own copy of the encoded rows takes. Past `most_held_bytes` it keeps none,
  // unless they are narrowed, and encodes each block as it is needed.
  size_t encoded_bytes(size_t rows, size_t inputs, size_t outputs) const;
  static constexpr size_t most_held_bytes = size_t{48} << 20;
};

// A resolved config as the engine reads it. A Config is a row of a file, and marks what does not
// apply with NaN or -1; here everything has its own type, and a value that can be used as it is.
struct Recipe {
  RowRecipe rows;
  Architecture architecture;  // Before the rows say which inputs there are, and which to embed.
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
