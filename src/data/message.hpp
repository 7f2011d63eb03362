#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>

#include "limits.hpp"
#include "mlpsweep/base/error.hpp"
#include "mlpsweep/base/text.hpp"

namespace mlpsweep::data {

// A file's text, made fit for a terminal: cut short, with no control characters.
inline std::string printable(std::string_view text) {
  size_t end = std::min<size_t>(text.size(), 60);
  while (end < text.size() && (text[end] & 0xc0) == 0x80) ++end;  // To the character's end.
  std::string line(text.substr(0, end));
  std::ranges::replace_if(
      line, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
  return without_controls(line) + (end < text.size() ? "..." : "");
}

inline std::string count_of(size_t count, std::string_view noun) {
  return counted(static_cast<long long>(count), noun);
}

inline std::string in_quotes(std::string_view text) { return '"' + printable(text) + '"'; }

// Throws `path:line: message`. Line 0 stands for the whole file.
template <class... Args>
[[noreturn]] void refuse(std::string_view path, size_t line, fmt::format_string<Args...> message,
                         Args&&... args) {
  throw InputError(fmt::format("{}{}: {}", path, line > 0 ? fmt::format(":{}", line) : "",
                               fmt::format(message, std::forward<Args>(args)...)));
}

}  // namespace mlpsweep::data
