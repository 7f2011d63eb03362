// The rows of sums, means and the like that people add below a table in a spreadsheet.
#include <algorithm>
#include <optional>

#include "infer.hpp"

namespace mlpsweep::data {
namespace {

constexpr size_t fewest_summed = 3;
constexpr size_t most_closing_rows = 16;

// The word that a row starts with, if no row above has it there. Blanks, stops and colons are
// removed.
std::string own_label(const Sheet& sheet, size_t row) {
  for (size_t column = 0; column < std::min<size_t>(3, sheet.columns.size()); ++column) {
    const SheetColumn& cells = sheet.columns[column];
    const std::string_view text = cells.text_in(sheet.at(row, column));
    if (!std::isnan(sheet.value(row, column)) || sheet.is_missing(cells, text)) continue;
    const Word* word = cells.word_in(sheet.at(row, column));
    for (size_t above = 0; word != nullptr && above < row; ++above) {
      if (cells.word_in(sheet.at(above, column)) == word) return {};
    }
    std::string label = folded(text);
    std::erase_if(label, [](char c) { return c == ':' || c == '.' || c == ' '; });
    return label;
  }
  return {};
}

bool names_sum(std::string_view label) {
  return is_among(label, {"total", "totals", "grandtotal", "sum"});
}

// The statistic that a label names, if any.
std::optional<double> statistic(std::string_view label, const Tally& above) {
  if (names_sum(label)) return above.total;
  if (is_among(label, {"mean", "average", "avg"})) return above.mean();
  if (is_among(label, {"sd", "std", "stdev", "stddev", "standarddeviation"})) return above.sd();
  if (is_among(label, {"se", "sem", "stderr", "standarderror"}))
    return above.sd() / std::sqrt(above.count);
  if (is_among(label, {"min", "minimum"})) return above.low;
  if (is_among(label, {"max", "maximum"})) return above.high;
  if (is_among(label, {"count", "n"})) return above.count;
  return std::nullopt;
}

// Whether a cell is the statistic that its row's label names, as rounded for show, or else the sum.
bool agrees(double cell, std::string_view label, const Tally& above) {
  if (above.count < fewest_summed || above.squares == 0) return false;
  const std::optional<double> named = statistic(label, above);
  // A column with one value other than 0 has its sum in that row too.
  if (!named)
    return cell != above.high && std::abs(cell - above.total) < 1e-4 * std::abs(above.total);
  if (is_among(label, {"count", "n"})) return cell == *named;
  return std::abs(cell - *named) < 0.02 * std::abs(*named) + 0.05 * above.sd();
}

size_t count_numbers(const Sheet& sheet, size_t row) {
  size_t numbers = 0;
  for (size_t i = 0; i < sheet.columns.size(); ++i)
    numbers += std::isnan(sheet.value(row, i)) ? 0 : 1;
  return numbers;
}

// "Max" may be a person, "SD" a state and "Total" a company, so the row's numbers must agree.
bool sums_up(const Sheet& sheet, size_t row, const std::vector<Tally>& above) {
  const std::string label = own_label(sheet, row);
  if (label == "median" || label == "variance") return true;
  const auto is_empty = [&](size_t at, size_t i) {
    return bits_of(sheet.at(at, i)) == bits_of(no_value);
  };
  size_t matches = 0;
  bool stands_out = false;  // It lacks a cell that the row above has, or has a far larger number.
  for (size_t i = 0; i < above.size(); ++i) {
    const double number = sheet.value(row, i);
    const bool matches_here = agrees(number, label, above[i]);
    matches += matches_here ? 1 : 0;
    stands_out |= (is_empty(row, i) && !is_empty(row - 1, i)) ||
                  ((matches_here || names_sum(label)) && above[i].high < 0.4 * number);
  }
  if (names_sum(label)) return matches > 0 || stands_out;
  const bool most_match = 2 * matches > count_numbers(sheet, row);
  // Without a label, sums are not enough: in a series that doubles, each row is about such a sum.
  return most_match && (statistic(label, {}) || (matches > 1 && stands_out));
}

// Rows of values after a total would make it a subtotal, or an odd row of the table.
bool closes_table(const Sheet& sheet, size_t first, const std::vector<Tally>& above) {
  if (!sums_up(sheet, first, above)) return false;
  size_t sure = 1;
  size_t others = 0;  // Such as "25%".
  bool ends_well = true;
  for (size_t row = first + 1; row < sheet.rows(); ++row) {
    if (count_numbers(sheet, row) == 0) continue;
    const std::string label = own_label(sheet, row);
    const bool is_sure = statistic(label, {}) || sums_up(sheet, row, above);
    ++(is_sure ? sure : others);
    ends_well = is_sure || !label.empty();
  }
  return ends_well && others < sure;
}

}  // namespace

size_t count_closing_rows(const Sheet& sheet) {
  std::vector<Tally> above(sheet.columns.size());
  for (size_t row = 0; row < sheet.rows(); ++row) {
    const size_t left = sheet.rows() - row;
    if (row >= fewest_summed && left <= most_closing_rows && closes_table(sheet, row, above))
      return left;
    for (size_t i = 0; i < above.size(); ++i) above[i].add(sheet.value(row, i));
  }
  return 0;
}

}  // namespace mlpsweep::data
