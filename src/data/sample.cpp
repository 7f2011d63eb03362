#include "sample.hpp"

#include <algorithm>
#include <numeric>

#include "mlpsweep/base/random.hpp"

namespace mlpsweep::data {
namespace {

constexpr size_t most_sampled_inputs = 64;
constexpr size_t most_sampled_cells = 128'000;
constexpr size_t most_sampled_rows = 8'000;
constexpr size_t sampled_stretches = 40;

// Takes from `rest` the multiple of `values` that fits it best, or the mean of each label's rows.
void explain(const Sample::Input& input, std::vector<double>& rest) {
  const std::vector<double>& values = input.values;
  // Slot 0 is for missing values, and for all numbers. Rare labels are trusted little.
  std::vector<double> sums(input.levels + 1);
  std::vector<double> counts(input.levels + 1, input.levels > 0 ? 5 : 0);
  const auto slot = [&](double value) {
    return input.levels > 0 && !std::isnan(value) ? static_cast<size_t>(value) + 1 : 0;
  };
  for (size_t i = 0; i < rest.size(); ++i) {
    if (input.levels == 0 && std::isnan(values[i])) continue;
    sums[slot(values[i])] += input.levels > 0 ? rest[i] : values[i];
    ++counts[slot(values[i])];
  }
  if (input.levels > 0) {
    for (size_t i = 0; i < rest.size(); ++i)
      rest[i] -= sums[slot(values[i])] / counts[slot(values[i])];
    return;
  }
  const auto centred = [&](size_t i) {
    return std::isnan(values[i]) ? 0 : values[i] - sums[0] / counts[0];
  };
  double products = 0;
  double squares = 0;
  for (size_t i = 0; i < rest.size(); ++i) {
    products += centred(i) * rest[i];
    squares += centred(i) * centred(i);
  }
  for (size_t i = 0; i < rest.size() && squares > 0; ++i)
    rest[i] -= centred(i) * products / squares;
}

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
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
  const double mean = mean_of(target);
  for (double& value : rest) value -= mean;
  for (int sweep = 0; sweep < 2; ++sweep) {
    for (const Input& input : inputs) {
      if (input.column != withheld) explain(input, rest);
    }
  }
  return rest;
}

double correlation(std::span<const double> a, std::span<const double> b) {
  double count = 0;
  double mean_a = 0;
  double mean_b = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    if (std::isnan(a[i] + b[i])) continue;
    ++count;
    mean_a += a[i];
    mean_b += b[i];
  }
  double products = 0;
  double squares_a = 0;
  double squares_b = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    if (std::isnan(a[i] + b[i])) continue;
    const double x = a[i] - mean_a / count;
    const double y = b[i] - mean_b / count;
    products += x * y;
    squares_a += x * x;
    squares_b += y * y;
  }
  const double scale = std::sqrt(squares_a) * std::sqrt(squares_b);
  return scale > 0 ? products / scale : 0;
}

double variance(std::span<const double> values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return squares / static_cast<double>(values.size());
}

std::vector<double> in_order_of(std::span<const double> keys, std::span<const double> values) {
  std::vector<std::uint32_t> order = shuffled_places(keys.size());
  std::erase_if(order, [&](std::uint32_t i) { return std::isnan(keys[i]); });
  std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return keys[i]; });
  std::vector<double> ordered(order.size());
  for (size_t i = 0; i < order.size(); ++i) ordered[i] = values[order[i]];
  return ordered;
}

std::vector<std::uint32_t> shuffled_places(size_t count) {
  std::vector<std::uint32_t> places(count);
  std::iota(places.begin(), places.end(), 0);
  Random(Purpose::split, {count}).shuffle(std::span(places));
  return places;
}

}  // namespace mlpsweep::data
