#pragma once

#include <cstddef>

// The sizes past which a file is refused. docs/data.md lists them.
namespace mlpsweep::data {

using std::size_t;

inline constexpr size_t most_rows = 1'000'000'000;  // Splits number rows in 32 bits.
inline constexpr size_t most_columns = 1'000'000;
inline constexpr size_t most_line_bytes = 64'000'000;
inline constexpr size_t most_levels = 10'000;
inline constexpr size_t most_classes = 1'000;
inline constexpr double largest_value = 1e100;  // Scaling sums squares.
inline constexpr double share_of_memory = 0.5;  // Training needs the rest.

}  // namespace mlpsweep::data
