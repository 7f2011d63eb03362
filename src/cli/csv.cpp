#include "csv.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace mlpsweep::cli {
namespace {

// Numbers, and labels made of signs alone, such as "-1" and "+", compute nothing.
bool is_formula(std::string_view text) {
  if (text.find_first_of("=@\t\r") == 0) return true;
  return text.find_first_of("+-") == 0 && text.find_first_not_of("+-") != std::string_view::npos &&
         [&] {
           double value = 0;
           const char* end = text.data() + text.size();
           return text.find_first_of("0123456789.") != 1 ||
                  std::from_chars(text.data() + 1, end, value).ptr != end;
         }();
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
