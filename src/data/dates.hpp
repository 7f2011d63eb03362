#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kinds.hpp"

namespace mlpsweep::data {

enum class Calendar { none, times_of_day, dates };

// Text that might as well be a version, a season or a ratio (1.2.10, 2010-11, 1:20) counts only if
// it has too many values for a category.
Calendar calendar_of(const Labels& labels);

// Days written as 20240131, a spreadsheet's count of days in even steps, or rising seconds or
// milliseconds since 1970.
bool are_dates_as_numbers(const Sheet& sheet, size_t column);

struct Times {
  std::vector<double> values;  // They rise with time; NaN where a row has none.
  bool is_ambiguous = false;   // Days and months could be told apart in more ways than one.
};

// Of a column of dates or of numbers; or, if `column` is -1, the file's order.
Times times_of(const Sheet& sheet, std::int64_t column, std::span<const std::uint32_t> rows);

}  // namespace mlpsweep::data
