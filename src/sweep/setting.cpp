#include "mlpsweep/sweep/setting.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "mlpsweep/base/text.hpp"

namespace mlpsweep {
namespace {

constexpr std::size_t most_values = 1'000'000;
constexpr double longest_duration = 1e9;  // Seconds: 31 years, which a clock's nanoseconds hold.

// Takes a finite number off the front of `text`.
bool take_number(std::string_view& text, double& value) {
  text = trim(text);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || !std::isfinite(value)) return false;
  text = trim(text.substr(static_cast<std::size_t>(end - text.data())));
  return true;
}

// Rounds a range's value to 14 digits, so that 0.1 + 2 x 0.1 gives the same unit as a typed 0.3. A
// range that climbs from a negative `first` loses digits to cancellation, so fewer are kept near 0.
double as_typed(double value, double first) {
  const double lost =
      first < -std::abs(value) ? std::ceil(std::log10(-first / std::abs(value))) : 0;
  if (lost >= 14) return 0;
  const std::string text = fmt::format("{:.{}g}", value, 14 - static_cast<int>(lost));
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

void add_range(std::string_view item, bool whole, std::vector<double>& values) {
  const auto refuse = [&](std::string_view why) {
    return InputError(fmt::format("bad range \"{}\": {}", item, why));
  };
  constexpr std::string_view forms = "write it as 2..15, 10..50+10 or 20..1280x2";
  std::string_view before = item.substr(0, item.find(".."));
  std::string_view after = item.substr(before.size() + 2);
  double first = 0;
  double last = 0;
  double step = 1;
  if (after.starts_with('.') || !take_number(before, first) || !before.empty() ||
      !take_number(after, last))
    throw refuse(forms);
  const bool geometric = after.find_first_of("xX*") == 0;
  if (geometric || after.starts_with('+')) {
    after.remove_prefix(1);
    if (!take_number(after, step)) throw refuse(forms);
  } else if (first != std::floor(first) || last != std::floor(last)) {
    throw refuse("fractions need a step, as in 0.1..0.5+0.1 or 0.001..0.1x10");
  }
  if (!after.empty()) throw refuse(forms);
  if (last < first) throw refuse("it ends below its start");
  if (geometric && (step <= 1 || first <= 0))
    throw refuse("it needs a start above 0 and a factor above 1");
  if (step <= 0) throw refuse("it needs a step above 0");

  const double steps = std::floor(
      1e-9 + (geometric ? std::log(last / first) / std::log(step) : (last - first) / step));
  if (!(steps + static_cast<double>(values.size()) < most_values)) {
    throw refuse(fmt::format("it has more than {} values", with_commas(most_values)));
  }
  for (int i = 0; i <= static_cast<int>(steps); ++i) {
    double value = as_typed(geometric ? first * std::pow(step, i) : first + i * step, first);
    if (whole && geometric) {
      value = std::round(value);
      if (i > 0 && value == values.back()) continue;
    }
    values.push_back(value);
  }
}

// "0,5" would otherwise be the list 0 and 5, and "1,000" the list 1 and 0.
void check_commas(std::span<const std::string_view> items, bool whole) {
  for (std::size_t i = 1; i < items.size(); ++i) {
    const std::string_view left = items[i - 1];
    const std::string_view right = items[i];
    const bool touching = left.data() + left.size() + 1 == right.data();
    if (!touching || right.empty() ||
        right.find_first_not_of("0123456789") != std::string_view::npos)
      continue;
    if ((right.size() > 1 && right.front() == '0') || (!whole && left == "0" && right != "1")) {
      throw InputError(
          fmt::format("is \"{},{}\" one number or two? Write 0.5 and 1000, or put a space after a "
                      "list's commas",
                      left, right));
    }
  }
}

void check_limits(double value, const Setting& setting, bool whole) {
  if (whole && value != std::floor(value))
    throw InputError(fmt::format("{} is not a whole number", value));
  if (value < setting.least)
    throw InputError(fmt::format("{} is too small; the least is {}", value, setting.least));
  if (value > setting.most)
    throw InputError(fmt::format("{} is too large; the limit is {}", value, setting.most));
}

void add_numbers(std::string_view item, const Setting& setting, bool whole,
                 std::vector<double>& values) {
  if (item.empty()) return;
  if (lower(item) == setting.zero) return values.push_back(0);
  const std::size_t first_new = values.size();
  std::string_view rest = item;
  if (item.find("..") != std::string_view::npos) {
    add_range(item, whole, values);
  } else if (double value = 0; take_number(rest, value) && rest.empty()) {
    values.push_back(value + 0.0);  // Adding 0 turns -0 into 0.
  } else {
    throw InputError(fmt::format("\"{}\" is not a number{}{}", item,
                                 setting.zero.empty() ? "" : " or ", setting.zero));
  }
  for (const double value : std::span(values).subspan(first_new))
    check_limits(value, setting, whole);
}

// The dash in `-4` or `40e-1` is a sign.
bool has_layers(std::string_view item) {
  const std::size_t dash = item.find('-', 1);
  return dash != std::string_view::npos && item[dash - 1] != 'e' && item[dash - 1] != 'E';
}

Widths parse_layers(std::string_view item, const Setting& setting) {
  Widths widths;
  for (const std::string_view piece : split(item, '-')) {
    const std::optional<std::int32_t> width = parse_whole<std::int32_t>(piece);
    if (!width) {
      throw InputError(
          fmt::format("\"{}\" is not a width for each layer, such as 128-64-32", item));
    }
    if (*width < setting.least) {
      throw InputError(fmt::format("\"{}\" has a layer of {} neurons; the least is {}", item,
                                   *width, setting.least));
    }
    widths.push_back(*width);
  }
  return widths;
}

}  // namespace

std::string where(const Settings& settings, std::string_view name) {
  const auto given = settings.find(name);
  if (given == settings.end() || given->second.origin.empty()) return fmt::format("--{}", name);
  const auto& [text, origin, section] = given->second;
  return section.empty() ? fmt::format("{}: {}", origin, name)
                         : fmt::format("{}: [{}] {}", origin, section, name);
}

std::vector<double> parse_numbers(std::string_view text, const Setting& setting, bool whole) {
  std::vector<double> values;
  const std::vector<std::string_view> items = split(text, ',');
  check_commas(items, whole);
  for (const std::string_view item : items) add_numbers(item, setting, whole, values);
  return values;
}

std::vector<Widths> parse_widths(std::string_view text, const Setting& setting) {
  std::vector<Widths> nets;
  std::vector<double> numbers;  // Of all items, so that the limit on a list's length holds.
  const std::vector<std::string_view> items = split(text, ',');
  check_commas(items, true);
  for (const std::string_view item : items) {
    if (has_layers(item)) {
      nets.push_back(parse_layers(item, setting));
      continue;
    }
    const std::size_t first_new = numbers.size();
    add_numbers(item, setting, true, numbers);
    for (const double width : std::span(numbers).subspan(first_new))
      nets.push_back({static_cast<std::int32_t>(width)});
  }
  return nets;
}

bool parse_truth(std::string_view text) {
  constexpr auto words =
      std::to_array<std::string_view>({"false", "true", "no", "yes", "off", "on", "0", "1"});
  return choose(text, words) % 2 == 1;
}

double parse_duration(std::string_view text) {
  std::string_view unit = text;
  double count = 0;
  if (take_number(unit, count) && count > 0) {
    for (const auto& [name, seconds] :
         {std::pair{"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}}) {
      if (lower(unit) == name && count * seconds <= longest_duration) return count * seconds;
    }
  }
  throw InputError(fmt::format("\"{}\" is not a duration such as 90s, 15m, 4h or 7d", text));
}

std::vector<std::string> parse_words(std::string_view text, const Setting& setting) {
  std::vector<std::string> words;
  for (const std::string_view word : setting.takes_list ? split(text, ',') : std::vector{text}) {
    if (setting.takes_list && word.empty()) continue;
    words.emplace_back(setting.choices.empty() ? word
                                               : setting.choices[choose(word, setting.choices)]);
  }
  return words;
}

}  // namespace mlpsweep
