#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "limits.hpp"

// What the text of one cell means.
namespace mlpsweep::data {

inline constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
inline bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
inline bool is_small_letter(char c) { return c >= 'a' && c <= 'z'; }
inline bool is_wide(char c) { return static_cast<unsigned char>(c) >= 0x80; }
inline bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }
inline bool is_padded(std::string_view number) {  // As 007 is, and 0.7 is not.
  return number.size() > 1 && number[0] == '0' && is_digit(number[1]);
}
inline bool is_whole(double value) { return value == std::floor(value); }

using WordList = std::initializer_list<std::string_view>;
inline bool is_among(std::string_view text, WordList words) {
  return std::ranges::find(words, text) != words.end();
}

inline bool take_prefix(std::string_view& text, WordList prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (!text.starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    return true;
  }
  return false;
}

inline std::string_view take_while(std::string_view& text, bool (*wanted)(char)) {
  size_t length = 0;
  while (length < text.size() && wanted(text[length])) ++length;
  const std::string_view taken = text.substr(0, length);
  text.remove_prefix(length);
  return taken;
}

struct NumberStyle {
  char decimal = '.';
  bool is_grouped = false;  // Thousands may be set apart: 1,234.5, 1.234,5, 1 234 or 1'234.
};

// Correctly rounded; NaN unless all of `text` is a number within the limit. $5 is 5, 5% is 0.05.
double parse_number(std::string_view text, NumberStyle style = {});

std::string number_label(double number);  // The shortest spelling that reads back the same.

// The sign of a currency or of percent that a number is written with, if any.
std::string_view symbol_of(std::string_view number);

bool is_number_in_any_style(std::string_view text);

// Without blanks at either end, no-break and invisible ones too.
std::string_view strip(std::string_view text);

// What spellings of one label or name share: it has no letter case, no doubled blanks, no final
// full stop and one Unicode form.
std::string folded(std::string_view text);

// The cells that stand for no value.
class MissingCells {
 public:
  explicit MissingCells(std::string_view listed);  // The usual ones, if none is listed.

  bool has(std::string_view text) const;
  bool has(double number) const;

 private:
  std::vector<std::string> words_;
  std::vector<double> numbers_;
};

// Words such as "None" and "-", which are labels among words but gaps among numbers.
bool is_gap_among_numbers(std::string_view text);

// The "cm" of "1.2 cm"; empty if `text` is no number with a unit.
std::string_view unit_of(std::string_view text);

}  // namespace mlpsweep::data
