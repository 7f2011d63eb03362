#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "mlpsweep/base/error.hpp"
#include "mlpsweep/data/read.hpp"
#include "support/scratch.hpp"

namespace mlpsweep::test {

inline Table read(std::string_view bytes, const ReadOptions& options = {}) {
  const Scratch scratch;
  return read_table(scratch.write("t.csv", bytes), options);
}

inline std::string message_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no refusal";
}

inline std::string refusal(std::string_view bytes, const ReadOptions& options = {}) {
  return message_of([&] { read(bytes, options); });
}

// A header, and a line for each of `count` rows.
inline std::string lines(const std::string& header, int count,
                         const std::function<std::string(int)>& row) {
  std::string text = header.empty() ? "" : header + '\n';
  for (int i = 0; i < count; ++i) text += row(i) + '\n';
  return text;
}

// A value with two decimals that follows no simple order.
inline double measured(int i) { return std::round(1000 * std::sin(1.0 + i * i)) / 100 + 0.001; }

// Row by row, as in "1 2|3 nan".
inline std::string values_of(const Table& table) {
  std::vector<std::string> rows;
  for (size_t row = 0; row < table.rows; ++row) {
    rows.push_back(fmt::format("{}", fmt::join(table.row(row), " ")));
  }
  return fmt::format("{}", fmt::join(rows, "|"));
}

}  // namespace mlpsweep::test

#define CHECK_SAYS(text, part) CHECK(doctest::String((text).c_str()) == doctest::Contains(part))
