#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mlpsweep/base/error.hpp"
#include "mlpsweep/base/names.hpp"

namespace mlpsweep {

// One declaration gives a setting's flag, job-file key, help, stored column and reference entry.
// Its type is that of the member it is declared with.
struct Setting {
  std::string_view name;
  std::string_view help;
  std::string_view fallback{};         // The default.
  std::string_view random_fallback{};  // The default with `random:` data, if that differs.
  bool takes_list = false;             // Lists and ranges make the grid.
  double least = 0;
  double most = std::numeric_limits<std::int32_t>::max();
  std::string_view zero{};  // A word that stands for 0, to be resolved later.
  // The allowed words, for a setting that is text or that takes only some of an enum's values.
  std::span<const std::string_view> choices{};
};

// What the user typed for a setting, and where: a job file's name, or nothing for a flag.
struct Given {
  std::string text;
  std::string origin{};
  std::string section{};
};

using Settings = std::map<std::string, Given, std::less<>>;

// "--hidden", "jobs/iris.ini: hidden" or "jobs/iris.ini: [adam] hidden".
std::string where(const Settings& settings, std::string_view name);

// The numbers of a list whose items are numbers or ranges: `2..15`, `10..50+10`, `20..1280x2`.
// Where they must be whole, a range with a factor is rounded, and has no repeats.
std::vector<double> parse_numbers(std::string_view text, const Setting& setting, bool whole);

// Like parse_numbers(), but an item may also give a width for each layer, as `128-64-32` does.
using Widths = std::vector<std::int32_t>;
std::vector<Widths> parse_widths(std::string_view text, const Setting& setting);

bool parse_truth(std::string_view text);
double parse_duration(std::string_view text);  // Seconds, from `90s`, `15m`, `4h` or `7d`.

// The items of a list of words, or the whole text if the setting takes no list.
std::vector<std::string> parse_words(std::string_view text, const Setting& setting);

// The values that a setting takes: as given, or its default. Throws an InputError that says where.
template <class T>
std::vector<T> values_of(const Setting& setting, const Settings& settings,
                         bool random_data = false) {
  const auto given = settings.find(setting.name);
  const std::string_view text = given != settings.end() ? given->second.text
                                : random_data && !setting.random_fallback.empty()
                                    ? setting.random_fallback
                                    : setting.fallback;
  try {
    std::vector<T> values;
    if constexpr (std::is_same_v<T, Widths>) {
      values = parse_widths(text, setting);
    } else if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
      for (const double value : parse_numbers(text, setting, std::is_integral_v<T>))
        values.push_back(static_cast<T>(value));
    } else {
      for (const std::string& word : parse_words(text, setting)) {
        if constexpr (std::is_same_v<T, bool>) {
          values.push_back(parse_truth(word));
        } else if constexpr (Named<T>) {
          values.push_back(parse_name<T>(word));
        } else {
          values.push_back(word);
        }
      }
    }
    if (values.empty()) throw InputError("needs a value");
    if (values.size() > 1 && !setting.takes_list)
      throw InputError("takes one value, not a list or a range");
    return values;
  } catch (const InputError& error) {
    throw InputError(where(settings, setting.name) + ": " + error.what());
  }
}

// Returns a function to pass to a struct's settings(). It sets each member of `target` to the value
// that was given, or to its default. None of those settings may take a list.
auto filling(auto& target, const Settings& settings, InputErrors& errors) {
  return [&]<class T, class Owner>(const Setting& setting, T Owner::*member) {
    errors.attempt([&] { target.*member = values_of<T>(setting, settings).front(); });
  };
}

}  // namespace mlpsweep
