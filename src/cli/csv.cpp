#include "csv.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace mlpsweep::cli {
namespace {

// Text that begins with a sign is a formula too, unless it is a number or is made of signs alone,
// as "-1" and "+" are.
bool is_formula(std::string_view text) {
  if (text.find_first_of("=@\t\r") == 0) return true;
  const bool is_all_signs = text.find_first_not_of("+-") == std::string_view::npos;
  if (is_all_signs || text.find_first_of("+-") != 0) return false;
  double value = 0;
  const char* end = text.data() + text.size();
  const bool is_number = text.find_first_of("0123456789.") == 1 &&
                         std::from_chars(text.data() + 1, end, value).ptr == end;
  return !is_number;
}

}  // namespace

std::string csv_text(std::string_view text) {
  std::string cell = is_formula(text) ? "'" : "";
  if (text.find_first_of(",;\t\"\r\n") == std::string_view::npos) return cell.append(text);
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return '"' + cell + '"';
}

void append_csv_number(double value, std::string& line) {
  std::array<char, 32> text{};
  if (!std::isnan(value))
    line.append(text.data(), std::to_chars(text.begin(), text.end(), value).ptr);
}

}  // namespace mlpsweep::cli
