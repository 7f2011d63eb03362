#include "extrapolation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "mlpsweep/model/predictor.hpp"

namespace mlpsweep {
namespace {

constexpr size_t most_pushed_columns = 100;  // A table with more is never fitted that closely.

// The share of new rows beyond an end is at most this over the number of rows, 95 times in 100.
constexpr double rule_of_three = 3;

// How far a new row lies beyond the end is taken to be exponential. These are the two points of
// Gauss and Laguerre's rule for a mean under that law.
struct Push {
  double distance;
  double weight;
};
constexpr std::array<Push, 2> pushes{{{0.585786, 0.853553}, {3.414214, 0.146447}}};

// The row at one end of a column.
struct End {
  size_t slot;
  size_t row;
  double step;  // How far beyond it a new value lies on average, with the sign of that side.
};

void add_ends(const Table& table, size_t slot, std::vector<End>& ends) {
  std::vector<std::pair<double, size_t>> cells;
  for (size_t row = 0; row < table.rows; ++row) {
    if (!std::isnan(table.row(row)[slot])) cells.emplace_back(table.row(row)[slot], row);
  }
  const auto tail =
      std::min(static_cast<std::ptrdiff_t>(2 * std::sqrt(cells.size())), std::ssize(cells) / 3);
  const auto add = [&](auto outermost_first) {
    std::ranges::partial_sort(cells, cells.begin() + tail + 1, outermost_first);
    double sum = 0;
    for (std::ptrdiff_t i = 0; i < tail; ++i) sum += cells[i].first - cells[tail].first;
    // A sample whose tail is short by chance is the one that misleads, so this leans to a long one.
    const double two_errors_up = 1 + 2 / std::sqrt(tail);
    if (sum != 0)
      ends.push_back({slot, cells.front().second, two_errors_up * sum / static_cast<double>(tail)});
  };
  if (tail == 0) return;
  add(std::less{});
  add(std::greater{});
}

// For each end and push, three rows: pushed inwards, as it is, and pushed outwards.
std::vector<double> pushed_rows(const Table& table, std::span<const End> ends) {
  std::vector<double> values;
  for (const End& end : ends) {
    for (const Push& push : pushes) {
      for (const double side : {-1, 0, 1}) {
        std::ranges::copy(table.row(end.row), std::back_inserter(values));
        values[values.size() - table.width + end.slot] += side * push.distance * end.step;
      }
    }
  }
  return values;
}

}  // namespace

double error_beyond_range(const Table& table, const Model& model) {
  std::vector<const Column*> numbers = columns_by_slot(table);
  std::erase_if(numbers, [](const Column* column) {
    return column->role != Role::input || column->kind != Kind::number;
  });
  if (numbers.size() > most_pushed_columns) return 0;
  std::vector<End> ends;
  for (const Column* column : numbers) add_ends(table, static_cast<size_t>(column->slot), ends);

  const std::vector<double> values = pushed_rows(table, ends);
  Table pushed;
  pushed.width = table.width;
  pushed.rows = values.size() / table.width;
  pushed.values = {std::shared_ptr<void>(), values.data()};
  const std::vector<double> outputs = Predictor(model.members).predict(pushed);

  const size_t width = table.outputs();
  double squares = 0;
  for (size_t triple = 0; 3 * triple < pushed.rows; ++triple) {
    const double* inwards = &outputs[3 * triple * width];
    for (size_t k = 0; k < width; ++k) {
      const double bend = inwards[k] - 2 * inwards[width + k] + inwards[2 * width + k];
      squares += pushes[triple % pushes.size()].weight * bend * bend;
    }
  }
  return rule_of_three * squares / static_cast<double>(width * table.rows);
}

}  // namespace mlpsweep
