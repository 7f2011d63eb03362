#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "mlpsweep/base/error.hpp"

namespace mlpsweep::data {

// A file's text, made fit for a terminal: cut short, with no control characters.
std::string printable(std::string_view text);

inline std::string in_quotes(std::string_view text) { return '"' + printable(text) + '"'; }

// Throws `path:line: message`. Line 0 stands for the whole file.
template <class... Args>
[[noreturn]] void refuse(std::string_view path, std::size_t line,
                         fmt::format_string<Args...> message, Args&&... args) {
  throw InputError(fmt::format("{}{}: {}", path, line > 0 ? fmt::format(":{}", line) : "",
                               fmt::format(message, std::forward<Args>(args)...)));
}

}  // namespace mlpsweep::data
