#pragma once

#include <string>
#include <vector>

#include "requests.hpp"
#include "sheet.hpp"

// Whether a column holds numbers or labels, and which. docs/data.md gives the rules.
namespace mlpsweep::data {

// A distinct cell of a column.
struct Label {
  std::string text;
  double number = no_value;
  size_t rows = 0;
  size_t line = 0;
};
using Labels = std::vector<Label>;

inline bool is_text(const Label& label) { return std::isnan(label.number); }

// The distinct cells that are not missing. It stops once there are too many for a category.
Labels labels_of(const Sheet& sheet, size_t column);

// A few stray words leave a column numeric, so that reading it reports them.
Kind guess_kind(const Sheet& sheet, size_t column);

// Whether most of them have digits, as identifiers such as S017 do.
bool are_codes(const Labels& labels);

// Whether they are numbers that are written as codes are, such as the postcode 00717.
bool are_padded_codes(const Labels& labels);

// Two spellings of one number that may be two labels, such as 3.1 and 3.10; or nothing.
std::vector<std::string> twin_spellings(const Labels& labels);

// Whether NA stands among other codes of two capitals, such as EU and AS.
bool may_have_na_label(const Sheet& sheet, size_t column, const Labels& labels);

// Refuses words such as 12 kg, which would be lost as categories.
void require_no_units(const Sheet& sheet, size_t column, const Labels& labels);

// Numbers such as -200 or 9999 that lie apart from all of the column's others.
std::vector<double> codes_for_no_reading(const Sheet& sheet, size_t column);

// These two fill in `column`, and then give the sheet's cells the values that it implies.
void read_as_numbers(Sheet& sheet, size_t index, Column& column);
void read_as_labels(Sheet& sheet, size_t index, Labels labels, const ColumnRequest& request,
                    Column& column);

}  // namespace mlpsweep::data
