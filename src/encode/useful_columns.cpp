#include "useful_columns.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace mlpsweep {
namespace {

constexpr size_t most_screened_rows = 2000;
constexpr size_t most_directions = 32;    // A column with more labels is judged by its first ones.
constexpr double least_new_share = 1e-8;  // Of a direction's squares, outside those already taken.

using Direction = std::vector<double>;  // A value for each row.

double dot(const Direction& a, const Direction& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

void remove_along(const Direction& unit, Direction& from) {
  const double amount = dot(unit, from);
  for (size_t i = 0; i < from.size(); ++i) from[i] -= amount * unit[i];
}

// Gram and Schmidt's step. A direction that the basis already spans is not added.
void extend(std::vector<Direction>& basis, Direction next) {
  const double before = dot(next, next);
  for (const Direction& unit : basis) remove_along(unit, next);
  const double after = dot(next, next);
  if (!(after > least_new_share * before)) return;
  for (double& value : next) value /= std::sqrt(after);
  basis.push_back(std::move(next));
}

class ForwardSelection {
 public:
  ForwardSelection(const Table& table, std::span<const std::uint32_t> rows) : table_(table) {
    for (size_t i = 0; i < rows.size(); i += 1 + rows.size() / most_screened_rows)
      rows_.push_back(rows[i]);
    extend(taken_, Direction(rows_.size(), 1));
  }

  void add_target(const Feature& output) {
    remove_along(taken_.front(), residuals_.emplace_back(values_of(output)));
  }

  // What a column can explain: its inputs and, so that a valley shows too, a number's square.
  std::vector<Direction> basis_of(std::span<const Feature> column) const {
    std::vector<Direction> basis{taken_.front()};
    for (const Feature& input : column.first(std::min(column.size(), most_directions))) {
      Direction values = values_of(input);
      extend(basis, values);
      if (!input.is_continuous) continue;
      for (double& value : values) value *= value;
      extend(basis, std::move(values));
    }
    basis.erase(basis.begin());
    return basis;
  }

  // How far the squares that a column explains exceed chance, as about minus the logarithm of the
  // chance that a useless column does as well (Chernoff's bound for chi-squared).
  double surprise(const std::vector<Direction>& basis) const {
    double explained = 0;
    for (const Direction& residual : residuals_) {
      for (const Direction& unit : basis) explained += std::pow(dot(unit, residual), 2);
    }
    const auto freedom = static_cast<double>(basis.size() * residuals_.size());
    const double ratio = explained / (freedom * noise_);
    return ratio > 1 ? freedom / 2 * (ratio - 1 - std::log(ratio)) : 0;
  }

  void take(const std::vector<Direction>& basis) {
    const size_t known = taken_.size();
    for (const Direction& direction : basis) extend(taken_, direction);
    noise_ = 0;
    for (Direction& residual : residuals_) {
      for (const Direction& unit : std::span(taken_).subspan(known)) remove_along(unit, residual);
      noise_ += dot(residual, residual);
    }
    noise_ /= static_cast<double>(residuals_.size() * (rows_.size() - taken_.size()));
  }

 private:
  Direction values_of(const Feature& feature) const {
    Direction values(rows_.size());
    encode<double>(table_, rows_, {&feature, 1}, {values.data(), values.size(), 1, 1});
    return values;
  }

  const Table& table_;
  std::vector<std::uint32_t> rows_;
  std::vector<Direction> taken_;      // Orthonormal. The first is constant.
  std::vector<Direction> residuals_;  // What they leave of each target.
  double noise_ = 0;                  // The variance of one residual.
};

}  // namespace

std::vector<Feature> useful_inputs(const Table& table, std::span<const std::uint32_t> rows,
                                   const Encoding& encoding, size_t most) {
  ForwardSelection selection(table, rows);
  for (const Feature& output : encoding.outputs) selection.add_target(output);
  selection.take({});

  std::vector<std::int32_t> slots;
  std::vector<std::vector<Direction>> bases;
  for (auto first = encoding.inputs.begin(); first != encoding.inputs.end();) {
    slots.push_back(first->slot);
    const auto end = std::find_if(first, encoding.inputs.end(),
                                  [&](const Feature& input) { return input.slot != first->slot; });
    bases.push_back(selection.basis_of({std::exchange(first, end), end}));
  }

  std::vector<std::int32_t> kept;
  std::vector<double> surprises(bases.size());
  while (kept.size() < std::min(most, bases.size())) {
    std::ranges::transform(bases, surprises.begin(),
                           [&](const auto& basis) { return selection.surprise(basis); });
    const size_t best = place_of_largest(surprises);
    if (!kept.empty() && !(surprises[best] > std::log(bases.size()))) break;
    kept.push_back(slots[best]);
    selection.take(bases[best]);
  }

  std::vector<Feature> inputs = encoding.inputs;
  std::erase_if(inputs,
                [&](const Feature& input) { return std::ranges::count(kept, input.slot) == 0; });
  return inputs;
}

}  // namespace mlpsweep
