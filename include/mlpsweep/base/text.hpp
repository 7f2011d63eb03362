#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mlpsweep {

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);  // ASCII letters only.

// The number that the whole text spells, if it does.
template <class T>
std::optional<T> parse_whole(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// The trimmed pieces between separators. Empty text has no pieces.
std::vector<std::string_view> split(std::string_view text, char separator);

// `; did you mean "hidden"?`, or nothing if no candidate is close.
std::string suggestion(std::string_view typed, std::span<const std::string_view> candidates);

// Lines that a terminal shows and does not act on: other control characters become `?`.
std::string without_controls(std::string_view text);

std::string shell_word(const std::string& text);  // Quoted, if a shell would act on it.

std::string with_commas(long long count);                     // 8,400
std::string counted(long long count, std::string_view noun);  // 1 unit; 8,400 units
std::string bytes_text(double bytes);                         // 1.5 GB
std::string duration_text(double seconds);                    // 0.42 s; 3 min 20 s; 5 h 02 min

}  // namespace mlpsweep
