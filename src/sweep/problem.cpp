#include "mlpsweep/sweep/problem.hpp"

#include <algorithm>

#include "mlpsweep/base/digest.hpp"
#include "mlpsweep/encode/split.hpp"

namespace mlpsweep {
namespace {

template <class T>
Matrix<T> encoded(const Problem& problem, std::span<const Feature> features,
                  size_t spare_columns = 0) {
  Matrix<T> result(problem.order.size(), features.size() + spare_columns);
  encode(problem.table, problem.order, features, result.view().left(features.size()));
  return result;
}

template <class T>
Matrix<T> converted(View<const double> values) {
  Matrix<T> result(values.rows, values.columns);
  for (size_t row = 0; row < values.rows; ++row) std::ranges::copy(values.row(row), result[row]);
  return result;
}

template <class T>
Matrix<T> training_inputs(const Config& config, Problem& problem) {
  problem.inputs = problem.encoding.inputs.size();
  if (config.project && problem.train < problem.inputs) {
    const Matrix<double> wide = problem.full_inputs();
    const Matrix<double> narrow =
        problem.axes.emplace(wide.view().top(problem.train)).coordinates(wide.view());
    problem.inputs = narrow.columns();
    return converted<T>(narrow.view());
  }
  if (is_reducible(config) && RowSpan::is_worthwhile(problem.train, problem.inputs)) {
    return converted<T>(problem.span.emplace(problem.full_inputs(1), problem.train).coordinates());
  }
  return encoded<T>(problem, problem.encoding.inputs);
}

template <class T>
Buffer<T> row_weights(const Problem& problem, View<const T> targets) {
  const std::vector<double> by_class =
      balanced_class_weights(problem.table, std::span(problem.order).first(problem.train));
  Buffer<T> weights(targets.rows + padded<T>(1));
  for (size_t row = 0; row < targets.rows; ++row) {
    weights[row] = static_cast<T>(by_class[place_of_largest(targets.row(row))]);
  }
  return weights;
}

// The best constant outputs are the targets' means, for either loss. Weights average 1.
template <class T>
void score_constant_outputs(const Problem::Values<T>& values, Problem& problem) {
  const size_t outputs = values.targets.columns();
  std::vector<double> means(outputs);
  std::vector<double> squares(outputs);
  for (size_t row = 0; row < problem.train; ++row) {
    const double share =
        (values.weights.empty() ? 1 : values.weights[row]) / static_cast<double>(problem.train);
    for (size_t k = 0; k < outputs; ++k) {
      means[k] += share * values.targets[row][k];
      squares[k] += share * values.targets[row][k] * values.targets[row][k];
    }
  }
  for (size_t k = 0; k < outputs; ++k) {
    problem.constant_squared_error += (squares[k] - means[k] * means[k]) / 2;
    if (means[k] > 0) problem.constant_cross_entropy -= means[k] * std::log(means[k]);
  }
}

template <class T>
void fill_values(const Config& config, Problem& problem) {
  Problem::Values<T> values{training_inputs<T>(config, problem),
                            encoded<T>(problem, problem.encoding.outputs)};
  if (config.class_weights == ClassWeights::balanced)
    values.weights = row_weights<T>(problem, values.targets.view());
  score_constant_outputs(values, problem);
  problem.values = std::move(values);
}

}  // namespace

Matrix<double> Problem::full_inputs(size_t spare_columns) const {
  Matrix<double> wide = encoded<double>(*this, encoding.inputs, spare_columns);
  return axes ? axes->coordinates(wide.view()) : std::move(wide);
}

bool is_reducible(const Config& config) {
  return config.reduce && !config.project && config.layers > 0 && config.decay == 0 &&
         !find_trainer(config.trainer).normalises_steps;
}

std::uint64_t problem_key(const Config& config, const Source& source, const Unit& unit) {
  const std::array<std::int32_t, 9> parts{unit.split,
                                          unit.fold,
                                          source.dataset.is_random() ? unit.seed : 0,
                                          config.stratify,
                                          static_cast<int>(config.class_weights),
                                          static_cast<int>(config.scale),
                                          static_cast<int>(config.precision),
                                          config.project,
                                          is_reducible(config)};
  return digest(std::as_bytes(std::span(parts)), digest(config.split, source.table.digest));
}

Problem prepare(const Config& config, const Source& source, const Unit& unit) {
  Problem problem{.table =
                      source.dataset.is_random()
                          ? random_patterns(source.table, static_cast<std::uint64_t>(unit.seed))
                          : source.table};
  Parts parts = split_rows(problem.table, SplitPlan::parse(config.split),
                           {.shuffle = std::max(0, unit.split),
                            .fold = std::max(0, unit.fold),
                            .stratify = config.stratify});
  problem.encoding = fit_encoding(problem.table, parts.train, {config.scale});
  if (problem.encoding.inputs.empty())
    throw std::runtime_error("every input is constant in the training rows");
  problem.train = parts.train.size();
  problem.validation = parts.validation.size();
  problem.test = parts.test.size();
  problem.order = std::move(parts.train);
  problem.order.insert(problem.order.end(), parts.validation.begin(), parts.validation.end());
  problem.order.insert(problem.order.end(), parts.test.begin(), parts.test.end());
  if (config.precision == Precision::float32) {
    fill_values<float>(config, problem);
  } else {
    fill_values<double>(config, problem);
  }
  return problem;
}

}  // namespace mlpsweep
