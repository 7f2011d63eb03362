#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "mlpsweep/data/table.hpp"
#include "sheet.hpp"

// Whether a column holds numbers or labels. The `make_` functions leave no word among its cells.
namespace mlpsweep::data {

// Numbers, even if some words stray among them.
Kind guess_kind(const Sheet& sheet, std::size_t column, const Census& census);

// Refuses the first word that is no gap, and a mix of currencies or of shares and percentages.
void make_numbers(Sheet& sheet, std::size_t column);

struct Categories {
  std::size_t count = 0;
  std::vector<std::string> labels;  // In order. None if there are more than the limit.
  std::string note;
  std::string doubt;  // Why they cannot be used without asking.
};

// Turns each cell into its label's place. `keep_case` holds apart labels that fold alike.
Categories make_categories(Sheet& sheet, std::size_t column, bool keep_case);

// Refuses words such as 12 kg, which would be lost as categories.
void require_no_units(const Sheet& sheet, std::size_t column, const Census& census);

// A number such as -999 or 9999, if it lies farther from the column's others than they spread.
std::optional<double> missing_code(const Sheet& sheet, std::size_t column, const Census& census);

// The message for a word in a column of numbers.
std::string stray_word(std::string_view column, std::string_view text);

std::string number_label(double number);

// The share of a column's distinct words that pass a test.
double share_of_words(const SheetColumn& column, bool (*test)(std::string_view));

}  // namespace mlpsweep::data
