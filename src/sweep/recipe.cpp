#include "mlpsweep/sweep/recipe.hpp"

#include <algorithm>

#include "mlpsweep/net/row_span.hpp"
#include "mlpsweep/train/rates.hpp"

namespace mlpsweep {
namespace {

double if_given(double value, double otherwise) { return std::isnan(value) ? otherwise : value; }

// Training in the span of the rows must give the same net. Decay rules that out, since it also
// shrinks the weights outside the span. So do gates, waves and looked-up labels, since each belongs
// to one input.
Narrowing narrowing_of(const Config& config) {
  if (config.project) return Narrowing::principal_axes;
  const bool is_exact = find_trainer(config.trainer).stays_in_span && config.decay == 0 &&
                        config.gate == 0 && config.embedding == Embedding::none &&
                        !config.look_up_labels;
  return config.reduce && config.layers > 0 && is_exact ? Narrowing::row_span : Narrowing::none;
}

// With very few neurons, SIMD vectors are better filled with a batch's rows (see Layer). float64
// has half as many lanes to fill, so it would gain little.
bool is_narrow(const Config& config, const TrainerKind& kind) {
  const bool is_plain = config.embedding == Embedding::none && config.gate == 0 &&
                        config.dropout == 0 && !config.look_up_labels;
  return config.layers > 0 && config.hidden <= 8 && config.precision == Precision::float32 &&
         (config.batch == 0 || config.batch >= 16) && kind.normalises_steps && is_plain;
}

RateOptions rate_options_of(const Config& config) {
  const bool is_mup = config.parametrization == Parametrization::mup;
  return {.rate = if_given(config.effective_rate, 0),
          .hidden_factor = if_given(config.hidden_rate_factor, 1),
          .width_ratio = is_mup ? static_cast<double>(config.hidden) / config.base_width : 1,
          .scales_decay = config.scale_decay,
          .capped = config.parametrization == Parametrization::capped};
}

}  // namespace

size_t RowRecipe::typical_training_rows(size_t table_rows) const {
  const double validating = stop_on == StopOn::halves ? 0 : split.validation_share;
  const double share = split.folds > 0 ? (1 - 1.0 / split.folds) * (1 - validating)
                                       : 1 - validating - split.test_share;
  const auto all = static_cast<size_t>(share * static_cast<double>(table_rows));
  return std::max<size_t>(1, std::min(all, train_rows.value_or(all)));
}

bool RowRecipe::narrows(size_t training_rows, size_t inputs) const {
  if (narrowing == Narrowing::row_span) return RowSpan::is_worthwhile(training_rows, inputs);
  return narrowing == Narrowing::principal_axes && training_rows < inputs;
}

size_t RowRecipe::encoded_bytes(size_t rows, size_t inputs, size_t outputs) const {
  const auto in = [&]<class T>(T) {
    return (stride_for<T>(inputs) + stride_for<T>(outputs)) * sizeof(T);
  };
  return rows * (precision == Precision::float32 ? in(float{}) : in(double{}));
}

Architecture Recipe::typical_architecture(const Table& table) const {
  Architecture result = architecture;
  size_t numbers = 0;
  if (embedding != Embedding::none || rows.encoding.keep_columns > 0 || rows.looks_up_labels) {
    size_t columns = 0;
    for (const Column& column : table.columns) {
      if (column.role != Role::input) continue;
      ++columns;
      numbers += column.kind == Kind::number ? 1 : 0;
      if (rows.looks_up_labels && has_many_labels(column)) result.labels += column.levels.size();
    }
    result.inputs -= std::min(result.labels, result.inputs - 1);
    if (const size_t kept = rows.encoding.keep_columns; kept > 0 && kept < columns) {
      result.inputs = result.inputs * kept / columns;
      numbers = numbers * kept / columns;
    }
  }
  if (const size_t train = rows.typical_training_rows(table.rows);
      rows.narrows(train, result.inputs)) {
    result.inputs = train;
  } else if (embedding != Embedding::none) {
    result.embedded.resize(numbers);
  }
  return result;
}

RowRecipe row_recipe_of(const Config& config) {
  RowRecipe rows{.split = SplitPlan::parse(config.split),
                 .stratify = config.stratify,
                 .stop_on = config.stop_on,
                 .label_noise = config.label_noise,
                 .class_weights = config.class_weights,
                 .encoding = {.scale = config.scale,
                              .mark_gaps = config.mark_gaps,
                              .clamp = config.clamp,
                              .keep_columns = static_cast<size_t>(config.keep_columns)},
                 .looks_up_labels = config.look_up_labels,
                 .narrowing = narrowing_of(config),
                 .precision = config.precision};
  if (config.train_rows > 0) rows.train_rows = static_cast<size_t>(config.train_rows);
  return rows;
}

Recipe recipe_of(const Config& config, std::uint64_t seed) {
  Recipe recipe{.rows = row_recipe_of(config),
                .architecture = config.architecture(),
                .embedding = config.embedding,
                .init = {.method = config.init,
                         .scale = config.init_scale,
                         .copies = static_cast<size_t>(config.copies),
                         .mup_base_width = static_cast<size_t>(std::max(0, config.base_width)),
                         .frequency_sd = if_given(config.embedding_scale, 0),
                         .seed = seed},
                .trainer = find_trainer(config.trainer),
                .training = {.batch = static_cast<size_t>(std::max(0, config.batch)),
                             .shuffle = config.shuffle,
                             .momentum = if_given(config.momentum, 0),
                             .beta2 = if_given(config.beta2, adam_beta2),
                             .decay = config.decay,
                             .schedule = config.schedule,
                             .epochs = config.epochs,
                             .dropout = config.dropout,
                             .gate_pull = config.gate,
                             .seed = seed},
                .stop = {config.epochs, config.patience, config.tolerance}};
  recipe.architecture.is_narrow = is_narrow(config, recipe.trainer);
  recipe.training.rates = layer_rates(recipe.trainer, recipe.architecture, rate_options_of(config));
  return recipe;
}

}  // namespace mlpsweep
