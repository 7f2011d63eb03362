#include "sample.hpp"

#include <algorithm>
#include <numeric>

namespace mlpsweep::data {
namespace {

constexpr size_t most_sampled_inputs = 64;
constexpr size_t most_sampled_cells = 128'000;
constexpr size_t most_sampled_rows = 8'000;
constexpr size_t sampled_stretches = 40;

// Takes from `rest` the mean of each label's rows. That of a rare label is drawn towards 0.
void remove_label_means(const Sample::Input& input, std::vector<double>& rest) {
  std::vector<double> sums(input.levels + 1);
  std::vector<double> counts(input.levels + 1, 5);
  const auto label = [&](size_t i) {
    return std::isnan(input.values[i]) ? input.levels : static_cast<size_t>(input.values[i]);
  };
  for (size_t i = 0; i < rest.size(); ++i) {
    sums[label(i)] += rest[i];
    ++counts[label(i)];
  }
  for (size_t i = 0; i < rest.size(); ++i) rest[i] -= sums[label(i)] / counts[label(i)];
}

// Takes from `rest` the straight line in `values` that fits it best.
void remove_line(std::vector<double> values, std::vector<double>& rest) {
  Tally tally;
  for (const double value : values) tally.add(value);
  for (double& value : values) value = std::isnan(value) ? 0 : value - tally.mean();
  const double products = std::inner_product(values.begin(), values.end(), rest.begin(), 0.0);
  const double squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
  for (size_t i = 0; i < rest.size() && squares > 0; ++i) rest[i] -= values[i] * products / squares;
}

}  // namespace

Sample::Sample(const Sheet& sheet, const Table& table) {
  std::vector<size_t> columns;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (table.columns[i].role == Role::input) columns.push_back(i);
  }
  inputs.resize(std::min(columns.size(), most_sampled_inputs));
  const size_t wanted = std::min(most_sampled_rows, most_sampled_cells / inputs.size());
  const size_t stretches = sheet.rows() > wanted ? sampled_stretches : 1;
  const size_t length = std::min(sheet.rows(), wanted) / stretches;
  for (size_t i = 0; i < stretches * length; ++i)
    rows.push_back(static_cast<std::uint32_t>(i / length * sheet.rows() / stretches + i % length));
  for (size_t i = 0; i < inputs.size(); ++i) {
    const size_t column = columns[i * columns.size() / inputs.size()];
    inputs[i] = {column, table.columns[column].levels.size(), sheet.values(column, rows)};
  }
  const Column* first = table.find(Role::target);
  target = sheet.values(static_cast<size_t>(first - table.columns.data()), rows);
  classes = first->levels.size();
}

std::vector<double> Sample::residuals(size_t withheld) const {
  std::vector<double> rest = target;
  const double centre = mean(target);
  for (double& value : rest) value -= centre;
  for (int sweep = 0; sweep < 2; ++sweep) {
    for (const Input& input : inputs) {
      if (input.column == withheld) continue;
      if (input.levels > 0) remove_label_means(input, rest);
      if (input.levels == 0) remove_line(input.values, rest);
    }
  }
  return rest;
}

}  // namespace mlpsweep::data
