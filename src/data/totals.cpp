#include <algorithm>
#include <map>
#include <optional>

#include "infer.hpp"

namespace mlpsweep::data {
namespace {

constexpr size_t fewest_summed = 3;
constexpr size_t most_closing_rows = 16;

// The word that a row starts with, if no row above has it there. It has no blanks or stops.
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

// Of a column's numbers so far.
struct Tally {
  double count = 0;
  double total = 0;
  double squares = 0;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  size_t nonzero = 0;

  void add(double cell) {
    if (std::isnan(cell)) return;
    count += 1;
    total += cell;
    squares += cell * cell;
    low = std::min(low, cell);
    high = std::max(high, cell);
    nonzero += cell != 0 ? 1 : 0;
  }
  double deviation() const {
    return std::sqrt(std::max(0.0, squares - total * total / count) / (count - 1));
  }
};

enum class Statistic { sum, mean, deviation, error, least, most, count, other };

std::optional<Statistic> statistic_named(const std::string& label) {
  using enum Statistic;
  static const std::map<std::string, Statistic> known{
      {"total", other},      {"totals", other},
      {"grandtotal", other}, {"sum", other},
      {"median", other},     {"variance", other},
      {"mean", mean},        {"average", mean},
      {"avg", mean},         {"sd", deviation},
      {"std", deviation},    {"stdev", deviation},
      {"stddev", deviation}, {"standarddeviation", deviation},
      {"se", error},         {"sem", error},
      {"stderr", error},     {"standarderror", error},
      {"min", least},        {"minimum", least},
      {"max", most},         {"maximum", most},
      {"count", count},      {"n", count}};
  const auto found = known.find(label);
  return found == known.end() ? std::nullopt : std::optional(found->second);
}

bool agrees(double cell, Statistic statistic, const Tally& above) {
  if (above.nonzero < fewest_summed) return false;
  const auto is_near = [&](double value) {
    return std::abs(cell - value) < 0.02 * std::abs(value) + 0.05 * above.deviation();
  };
  switch (statistic) {
    case Statistic::mean:
      return is_near(above.total / above.count);
    case Statistic::deviation:
      return is_near(above.deviation());
    case Statistic::error:
      return is_near(above.deviation() / std::sqrt(above.count));
    case Statistic::least:
      return is_near(above.low);
    case Statistic::most:
      return is_near(above.high);
    case Statistic::count:
      return cell == above.count;
    default:
      return std::abs(cell - above.total) < 1e-4 * std::abs(above.total);
  }
}

size_t count_numbers(const Sheet& sheet, size_t row) {
  size_t numbers = 0;
  for (size_t i = 0; i < sheet.columns.size(); ++i)
    numbers += std::isnan(sheet.value(row, i)) ? 0 : 1;
  return numbers;
}

// "Max" may be a person and "SD" a state, so most labels must be borne out by the row's numbers.
bool sums_up(const Sheet& sheet, size_t row, const std::vector<Tally>& above) {
  const std::optional<Statistic> named = statistic_named(own_label(sheet, row));
  if (named == Statistic::other) return true;
  size_t matches = 0;
  bool stands_out = named.has_value();
  for (size_t i = 0; i < above.size(); ++i) {
    const double number = sheet.value(row, i);
    const bool matches_here = agrees(number, named.value_or(Statistic::sum), above[i]);
    matches += matches_here ? 1 : 0;
    // In a series that doubles, each row is about the sum of those above. A row of totals lacks
    // a cell that they have, or it is far more than twice any of them.
    stands_out |= std::isnan(number) ? bits_of(sheet.at(row, i)) == bits_of(no_value) &&
                                           bits_of(sheet.at(row - 1, i)) != bits_of(no_value)
                                     : matches_here && above[i].high < 0.4 * number;
  }
  return stands_out && matches >= (named ? 1 : 2) && 2 * matches > count_numbers(sheet, row);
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
    const bool is_sure = statistic_named(label) || sums_up(sheet, row, above);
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
