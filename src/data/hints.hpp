#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// The English words that say something of a column.
namespace mlpsweep::data {

// What a column's name suggests. It only changes how much evidence the values must give.
enum class Hint { nothing, quantity, date, code, individual, row_names };

Hint hint_of(const std::string& name, std::size_t column);

// 0 for a word such as "train", 1 for "validation" and 2 for "test".
std::optional<int> part_named(std::string_view text);

}  // namespace mlpsweep::data
