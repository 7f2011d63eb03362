#include "mlpsweep/sweep/prepared_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

#include "error_tally.hpp"
#include "lookups.hpp"
#include "mlpsweep/base/digest.hpp"
#include "mlpsweep/base/text.hpp"
#include "table_rows.hpp"

namespace mlpsweep {
namespace {

SplitChoice split_choice(const RowRecipe& recipe, int shuffle, int fold) {
  return {.shuffle = std::max(0, shuffle),
          .fold = std::max(0, fold),
          .stratify = recipe.stratify,
          .validates = recipe.stop_on != StopOn::halves};
}

void require_train_rows(const Table& table, const RowRecipe& recipe, size_t available) {
  if (recipe.train_rows.value_or(0) <= available) return;
  throw InputError(fmt::format("{}: train-rows = {}, but split = {} leaves only {} to train on",
                               table.path, recipe.train_rows.value_or(0), recipe.split.text(),
                               counted(static_cast<long long>(available), "row")));
}

void choose_rows(const RowRecipe& recipe, const Unit& unit, PreparedRows& prepared) {
  const Table& table = prepared.table;
  const SplitChoice choice = split_choice(recipe, unit.split, unit.fold);
  Parts parts = split_rows(table, recipe.split, choice);
  require_train_rows(table, recipe, parts.train.size());
  if (recipe.train_rows && recipe.split.is_shuffled()) {
    parts.train = draw_rows(table, parts.train, *recipe.train_rows, choice);
  } else if (recipe.train_rows) {
    parts.train.resize(*recipe.train_rows);
  }
  prepared.train = parts.train.size();
  prepared.validation = parts.validation.size();
  prepared.test = parts.test.size();

  std::array<RowNumbers, 2> halves{std::move(parts.test)};
  if (recipe.stop_on == StopOn::halves) halves = halve_rows(table, halves[0], choice);
  prepared.second_half = halves[1].size();
  prepared.order.reserve(prepared.train + prepared.validation + prepared.test);
  for (const RowNumbers* part : {&parts.train, &parts.validation, &halves[0], &halves[1]})
    prepared.order.insert(prepared.order.end(), part->begin(), part->end());

  if (recipe.label_noise == 0) return;
  prepared.donors = prepared.order;
  std::ranges::copy(redraw_targets(table, parts.train, recipe.label_noise, choice,
                                   static_cast<std::uint64_t>(unit.seed)),
                    prepared.donors.begin());
}

template <class T>
Matrix<T> encoded(const Table& table, std::span<const std::uint32_t> rows,
                  std::span<const Feature> features, size_t spare_columns = 0) {
  Matrix<T> result(rows.size(), features.size() + spare_columns);
  BlockEncoder<T>(features).write(table, rows, result.view());
  return result;
}

template <class T>
Matrix<T> converted(View<const double> values) {
  Matrix<T> result(values.rows, values.columns);
  for (size_t row = 0; row < values.rows; ++row) std::ranges::copy(values.row(row), result[row]);
  return result;
}

template <class T>
Matrix<T> narrowed_inputs(const RowRecipe& recipe, PreparedRows& prepared) {
  if (recipe.narrowing == Narrowing::row_span) {
    return converted<T>(
        prepared.span.emplace(prepared.full_inputs(1), prepared.train).coordinates());
  }
  const Matrix<double> wide = prepared.full_inputs();
  const Matrix<double> narrow =
      prepared.axes.emplace(wide.view().top(prepared.train)).coordinates(wide.view());
  prepared.inputs = narrow.columns();
  return converted<T>(narrow.view());
}

template <class T>
Buffer<T> row_weights(const PreparedRows& prepared) {
  const Table& table = prepared.table;
  const RowNumbers& rows = prepared.target_rows();
  const std::vector<double> by_class =
      balanced_class_weights(table, std::span(rows).first(prepared.train));
  const std::int32_t slot = prepared.encoding.outputs.front().slot;
  Buffer<T> weights(rows.size() + padded<T>(1));
  for (size_t i = 0; i < rows.size(); ++i)
    weights[i] = static_cast<T>(by_class[static_cast<size_t>(table.row(rows[i])[slot])]);
  return weights;
}

// The best constant outputs are the targets' means, for either loss. Weights average 1, and errors
// are never weighted.
template <class T>
Baseline find_baseline(const PreparedRows& prepared) {
  const LoadedRows<T> loaded(prepared);
  const size_t outputs = prepared.encoding.outputs.size();
  const auto count = static_cast<double>(prepared.train);
  std::vector<double> means(outputs);
  std::vector<double> squares(outputs);
  std::vector<double> sums(outputs);
  const Rows<T> training = loaded.all.slice(0, prepared.train);
  training.for_each_block([&](const Rows<T>& block, size_t) {
    for (size_t row = 0; row < block.count(); ++row) {
      const double share = block.weight(row) / count;
      for (size_t k = 0; k < outputs; ++k) {
        means[k] += share * block.targets[row][k];
        squares[k] += share * block.targets[row][k] * block.targets[row][k];
        sums[k] += block.targets[row][k];
      }
    }
  });
  Baseline baseline;
  Matrix<T> guesses(outputs, std::min(block_rows, loaded.all.count()));
  for (size_t k = 0; k < outputs; ++k) {
    baseline.squared_error += (squares[k] - means[k] * means[k]) / 2;
    if (means[k] > 0) baseline.cross_entropy -= means[k] * std::log(means[k]);
    std::ranges::fill(guesses.view().row(k), static_cast<T>(sums[k] / count));
  }
  const size_t watched = prepared.second_half > 0 ? prepared.test : prepared.validation;
  ErrorTally error(prepared.table.task, prepared.encoding);
  (watched > 0 ? loaded.all.slice(prepared.train, watched) : training)
      .for_each_block(
          [&](const Rows<T>& block, size_t) { error.add<T>(guesses.view(), block.targets); });
  baseline.error = error.value();
  return baseline;
}

template <class T>
void fill_values(const RowRecipe& recipe, PreparedRows& prepared) {
  auto& values = prepared.values.emplace<PreparedRows::Values<T>>();
  const auto inputs = std::span(prepared.encoding.inputs).first(prepared.inputs);
  if (recipe.narrows(prepared.train, prepared.inputs)) {
    values.inputs = narrowed_inputs<T>(recipe, prepared);
  } else if (recipe.encoded_bytes(prepared.order.size(), inputs.size(),
                                  prepared.encoding.outputs.size()) <= RowRecipe::most_held_bytes) {
    values.inputs = encoded<T>(prepared.table, prepared.order, inputs);
  }
  if (values.inputs.rows() > 0)
    values.targets = encoded<T>(prepared.table, prepared.target_rows(), prepared.target_features());
  if (recipe.class_weights == ClassWeights::balanced) values.weights = row_weights<T>(prepared);
  prepared.baseline = find_baseline<T>(prepared);
}

}  // namespace

Matrix<double> PreparedRows::full_inputs(size_t spare_columns) const {
  Matrix<double> wide = encoded<double>(table, order, encoding.inputs, spare_columns);
  return axes ? axes->coordinates(wide.view()) : std::move(wide);
}

Matrix<double> PreparedRows::full_targets() const {
  return encoded<double>(table, target_rows(), target_features());
}

std::vector<Feature> PreparedRows::target_features() const {
  std::vector<Feature> targets = encoding.outputs;
  for (Feature& target : targets) {
    target.low = -HUGE_VAL;
    target.high = HUGE_VAL;
  }
  return targets;
}

size_t PreparedRows::bytes() const {
  const size_t wide_row = axes || span ? encoding.inputs.size() * sizeof(double) : 0;
  const size_t row = std::visit(
      []<class T>(const Values<T>& held) {
        return (held.inputs.stride() + held.targets.stride() + (held.weights.empty() ? 0 : 1)) *
               sizeof(T);
      },
      values);
  return order.size() * (row + wide_row) +
         (order.size() + donors.size() + labels.size()) * sizeof(std::uint32_t);
}

std::uint64_t rows_key(const Config& config, const Source& source, const Unit& unit) {
  return rows_key(config, row_recipe_of(config), source, unit);
}

std::uint64_t rows_key(const Config& config, const RowRecipe& recipe, const Source& source,
                       const Unit& unit) {
  const bool depends_on_seed = source.dataset.is_random() || recipe.label_noise > 0;
  const auto key = [&](auto... parts) {
    const std::array words{static_cast<std::uint64_t>(parts)...};
    return digest(std::as_bytes(std::span(words)), digest(config.split, source.table.digest));
  };
  return key(
      unit.split, unit.fold, depends_on_seed ? unit.seed : 0, recipe.stratify, recipe.stop_on,
      recipe.train_rows.value_or(0), std::bit_cast<std::uint64_t>(recipe.label_noise),
      recipe.class_weights, recipe.encoding.scale, recipe.encoding.mark_gaps, recipe.encoding.clamp,
      recipe.encoding.keep_columns, recipe.looks_up_labels, recipe.narrowing, recipe.precision);
}

PreparedRows prepare(const RowRecipe& recipe, const Source& source, const Unit& unit) {
  PreparedRows prepared{
      .table = source.dataset.is_random()
                   ? random_patterns(source.table, static_cast<std::uint64_t>(unit.seed))
                   : source.table};
  choose_rows(recipe, unit, prepared);
  prepared.encoding = fit_encoding(prepared.table, std::span(prepared.order).first(prepared.train),
                                   recipe.encoding);
  if (prepared.encoding.inputs.empty())
    throw std::runtime_error("every input is constant in the training rows");
  prepared.inputs = prepared.encoding.inputs.size();
  if (recipe.looks_up_labels) set_up_lookups(prepared);
  if (recipe.precision == Precision::float32) {
    fill_values<float>(recipe, prepared);
  } else {
    fill_values<double>(recipe, prepared);
  }
  return prepared;
}

void check_rows(std::span<const Config> configs, const Source& source, int splits) {
  // For each way to split, the config that asks for the most rows.
  std::map<std::tuple<std::string_view, bool, StopOn>, const Config*> greediest;
  for (const Config& config : configs) {
    const Config*& known = greediest[{config.split, config.stratify, config.stop_on}];
    if (known == nullptr || config.train_rows > known->train_rows) known = &config;
  }
  for (const auto& [way, config] : greediest) {
    const RowRecipe recipe = row_recipe_of(*config);
    const bool tries_all = recipe.train_rows.has_value();
    const int shuffles = tries_all && recipe.split.is_shuffled() ? splits : 1;
    const int folds = tries_all ? std::max(1, recipe.split.folds) : 1;
    for (int shuffle = 0; shuffle < shuffles; ++shuffle) {
      for (int fold = 0; fold < folds; ++fold) {
        const Parts parts =
            split_rows(source.table, recipe.split, split_choice(recipe, shuffle, fold));
        require_train_rows(source.table, recipe, parts.train.size());
      }
    }
  }
}

}  // namespace mlpsweep
