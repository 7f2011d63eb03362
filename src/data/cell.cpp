#include "cell.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>

#include "limits.hpp"
#include "mlpsweep/base/text.hpp"

namespace mlpsweep::data {
namespace {

// Up to 15 digits and a power of ten are both exact, so one division rounds correctly (Clinger).
double parse_short(std::string_view text, char decimal) {
  static constexpr std::array powers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                     1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const std::int64_t minus = text.front() == '-' ? 1 : 0;
  const std::int64_t sign = 1 - 2 * minus;  // A branch on it would be mispredicted half the time.
  const char* at = text.data() + minus;
  const char* const end = text.data() + text.size();
  if (end - at > 15 || at == end) return no_value;
  std::int64_t digits = 0;
  for (; at != end && is_digit(*at); ++at) digits = 10 * digits + (*at - '0');
  if (at == end) return static_cast<double>(sign * digits);
  if (*at != decimal || ++at == end) return no_value;
  const double scale = powers[static_cast<size_t>(end - at)];
  for (; at != end && is_digit(*at); ++at) digits = 10 * digits + (*at - '0');
  return at == end ? static_cast<double>(sign * digits) / scale : no_value;
}

double parse_plain(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_valid =
      error == std::errc{} && end == text.data() + text.size() && std::abs(value) <= largest_value;
  return is_valid ? value + 0.0 : no_value;  // The sum turns -0 into 0.
}

bool take_minus(std::string_view& text) {
  return !take_prefix(text, {"+"}) && take_prefix(text, {"-", "\u2212"});
}

// A currency's sign from either end, or a percent sign from the back.
std::string_view take_symbol(std::string_view& text) {
  for (const std::string_view symbol : {"%", "$", "\u20ac", "\u00a3", "\u00a5", "\u20b9"}) {
    const bool leads = symbol != "%" && text.starts_with(symbol);
    if (!leads && !text.ends_with(symbol)) continue;
    text = strip(text.substr(leads ? symbol.size() : 0, text.size() - symbol.size()));
    return symbol;
  }
  return {};
}

double parse_styled(std::string_view text, NumberStyle style) {
  std::string plain = take_minus(text) ? "-" : "";
  const std::string_view symbol = take_symbol(text);
  if (!symbol.empty() && take_minus(text)) plain += '-';
  const std::string_view lead = take_while(text, is_digit);
  if (lead.empty() && !text.starts_with(style.decimal)) return no_value;
  plain += lead;
  if (style.is_grouped && !lead.empty() && lead.size() <= 3 && lead.front() != '0') {
    const std::string_view mark = style.decimal == '.' ? "," : ".";
    while (take_prefix(text, {mark, " ", "'", "\u00a0", "\u202f", "\u2019"})) {
      const std::string_view group = take_while(text, is_digit);
      if (group.size() != 3) return no_value;
      plain += group;
    }
  }
  if (text.starts_with(style.decimal)) {
    plain += '.';
    text.remove_prefix(1);
  } else if (text.starts_with('.')) {
    return no_value;
  }
  plain += text;
  return parse_plain(symbol == "%" ? plain + "e-2" : plain);
}

std::string unicode_folded(std::string_view text) {
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &mapped,
      static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD |
                                     UTF8PROC_IGNORE));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(mapped, std::free);
  return size < 0 ? std::string(text) : std::string(mapped, mapped + size);
}

}  // namespace

double parse_number(std::string_view text, NumberStyle style) {
  if (text.empty() || is_letter(text.front())) return no_value;
  double value = parse_short(text, style.decimal);
  if (std::isnan(value) && style.decimal == '.') value = parse_plain(text);
  return std::isnan(value) ? parse_styled(text, style) : value;
}

std::string number_label(double number) { return fmt::format("{}", number); }

std::string_view symbol_of(std::string_view number) {
  if (number.empty() ||
      (is_digit(number.back()) && is_digit(number[static_cast<size_t>(number.front() == '-')])))
    return {};
  take_minus(number);
  return take_symbol(number);
}

bool is_number_in_any_style(std::string_view text) {
  return !std::isnan(parse_number(text, {'.', true})) ||
         !std::isnan(parse_number(text, {',', true}));
}

std::string_view strip(std::string_view text) {
  static constexpr std::array<std::string_view, 6> blanks{"\u00a0", "\u2009", "\u200b",
                                                          "\u202f", "\u3000", "\ufeff"};
  for (size_t before = 0; before != text.size();) {
    text = trim(text);
    before = text.size();
    if (text.empty() || !(is_wide(text.front()) || is_wide(text.back()))) break;
    for (const std::string_view blank : blanks) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

std::string folded(std::string_view text) {
  const std::string plain = std::ranges::any_of(text, is_wide) ? unicode_folded(text) : lower(text);
  std::string result;
  for (const char c : trim(plain)) {
    const bool is_blank = c == ' ' || c == '\t' || c == '\n' || c == '\r';
    if (!is_blank || !result.ends_with(' ')) result += is_blank ? ' ' : c;
  }
  if (result.size() > 1 && result.ends_with('.') && !result.ends_with("..")) result.pop_back();
  return result;
}

MissingCells::MissingCells(std::string_view listed) {
  if (listed.empty()) listed = "?, NA, N/A, n/a, NaN, nan, NULL, null, #N/A, <NA>";
  for (const std::string_view word : split(listed, ',')) {
    words_.emplace_back(word);
    if (const double number = parse_number(word); !std::isnan(number)) numbers_.push_back(number);
  }
}

bool MissingCells::has(std::string_view text) const {
  return text.empty() || std::ranges::find(words_, text) != words_.end();
}

bool MissingCells::has(double number) const {
  return std::ranges::find(numbers_, number) != numbers_.end();
}

bool is_gap_among_numbers(std::string_view text) {
  return text.size() <= 4 &&
         is_among(lower(text), {"", "?", "na", "n/a", "n.a.", "nan", "-nan", "null", "none", "#n/a",
                                "<na>", "\\n", ".", "..", "-", "--", "\u2013", "\u2014"});
}

std::string_view unit_of(std::string_view text) {
  take_prefix(text, {"-"});
  const std::string_view number =
      take_while(text, [](char c) { return is_digit(c) || c == '.' || c == ','; });
  text = strip(text);
  const bool is_unit = text.size() <= 6 && std::ranges::all_of(text, [](char c) {
                         return is_letter(c) || is_wide(c) || c == '/';
                       });
  return is_unit && !number.ends_with('.') && is_number_in_any_style(number) ? text : "";
}

}  // namespace mlpsweep::data
