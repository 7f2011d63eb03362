#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "mlpsweep/data/table.hpp"
#include "sheet.hpp"

// Columns that name rows instead of describing them. docs/data.md gives the rules.
namespace mlpsweep::data {

struct Verdict {
  Role role = Role::input;
  std::string_view reason;
  std::size_t groups = 0;
  bool is_last_resort = false;  // An input after all, if the table has no other.
};

// The column that is to be predicted, or the first of them.
struct Answers {
  std::span<const double> values;
  bool are_classes = false;
};

Verdict judge_numbers(const Sheet& sheet, std::size_t column, const Census& census,
                      Answers answers);

// The column's cells are already places among its `levels`.
Verdict judge_labels(const Sheet& sheet, std::size_t column, std::size_t levels, Answers answers);

// Whether each value goes with one answer, and each answer with one value.
bool mirrors(const Sheet& sheet, std::size_t column, Answers answers);

}  // namespace mlpsweep::data
