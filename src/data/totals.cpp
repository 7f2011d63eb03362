#include "totals.hpp"

#include <algorithm>

namespace mlpsweep::data {
namespace {

constexpr size_t fewest_summed = 3;
constexpr size_t most_total_rows = 3;

// The word that a row starts with, if no row above has it there.
std::string own_label(const Sheet& sheet, size_t row) {
  for (size_t column = 0; column < std::min<size_t>(3, sheet.columns.size()); ++column) {
    const std::uint64_t bits = bits_of(sheet.at(row, column));
    const auto word = sheet.columns[column].words.find(bits);
    if (word == sheet.columns[column].words.end()) continue;
    for (size_t above = 0; above < row; ++above) {
      if (bits_of(sheet.at(above, column)) == bits) return {};
    }
    std::string label = folded(word->second.text);
    if (label.ends_with(':')) label.pop_back();
    return label;
  }
  return {};
}

struct Sum {
  double total = 0;
  double count = 0;
  size_t nonzero = 0;
};

void add_row(const Sheet& sheet, size_t row, std::vector<Sum>& sums) {
  for (size_t column = 0; column < sums.size(); ++column) {
    const double cell = sheet.at(row, column);
    if (std::isnan(cell)) continue;
    sums[column].total += cell;
    sums[column].count += 1;
    sums[column].nonzero += cell != 0 ? 1 : 0;
  }
}

bool is_total(const Sheet& sheet, size_t row, const std::vector<Sum>& sums) {
  const std::string label = own_label(sheet, row);
  if (label == "total" || label == "totals" || label == "grand total" || label == "sum") {
    return true;
  }
  const bool is_mean = label == "mean" || label == "average" || label == "avg";
  size_t numbers = 0;
  size_t matches = 0;
  for (size_t column = 0; column < sums.size(); ++column) {
    const double cell = sheet.at(row, column);
    if (std::isnan(cell)) continue;
    const Sum& sum = sums[column];
    const double expected = is_mean ? sum.total / sum.count : sum.total;
    const double rounding = (is_mean ? 2e-2 : 1e-4) * std::abs(expected);
    ++numbers;
    matches += sum.nonzero >= fewest_summed && std::abs(cell - expected) < rounding ? 1 : 0;
  }
  return matches >= 2 && 2 * matches > numbers;
}

}  // namespace

size_t drop_totals(Sheet& sheet) {
  std::vector<Sum> sums(sheet.columns.size());
  const size_t rows = sheet.rows();
  for (size_t row = 0; row < rows; ++row) {
    if (row >= fewest_summed && row + most_total_rows >= rows && is_total(sheet, row, sums)) {
      // Rows of values after it would make it a subtotal, or an odd row of the table.
      size_t end = row + 1;
      const auto is_note = [&](size_t below) {
        size_t numbers = 0;
        for (size_t i = 0; i < sums.size(); ++i) numbers += std::isnan(sheet.at(below, i)) ? 0 : 1;
        return numbers == 0;
      };
      while (end < rows && (is_total(sheet, end, sums) || is_note(end))) ++end;
      if (end == rows) {
        while (sheet.rows() > row) sheet.drop_last_row();
        break;
      }
    }
    add_row(sheet, row, sums);
  }
  return rows - sheet.rows();
}

}  // namespace mlpsweep::data
