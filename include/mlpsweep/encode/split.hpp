#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mlpsweep/data/table.hpp"

namespace mlpsweep {

// The `split` setting: `none`, `60/20/20`, `cv5`, `column:NAME`, `time` or `time:COLUMN`.
struct SplitPlan {
  enum class Method { none, shares, cross_validation, column, time };

  Method method = Method::none;
  double validation_share = 0;  // For `shares`: of all rows. For `cv`: of the rows outside a fold.
  double test_share = 0;
  int folds = 0;
  std::string column;       // That which names each row's part.
  std::string time_column;  // Empty for the first column of dates, or else the file's order.

  static SplitPlan parse(std::string_view text);  // Throws InputError.
  std::string text() const;                       // One spelling for each plan.

  // Each fold is then a later stretch than the one before, and trains on earlier rows alone.
  bool is_in_time() const { return method == Method::time; }
  bool is_shuffled() const {
    return method == Method::shares || method == Method::cross_validation;
  }
};

struct SplitChoice {
  int shuffle = 0;  // Seeds the order. Plans that do not shuffle ignore it.
  int fold = 0;     // Only plans with folds read it.
  bool stratify = true;
  bool validates = true;  // If not, a plan with folds trains on the rows that would validate.
};

// Row numbers, ascending within each part.
struct Parts {
  std::vector<std::uint32_t> train;
  std::vector<std::uint32_t> validation;
  std::vector<std::uint32_t> test;
};

// Rows of one group stay together, and rows that depend on their neighbours are cut into stretches.
// A split in time leaves out the rows after its fold. Throws InputError if the table is too small
// for the plan.
Parts split_rows(const Table& table, const SplitPlan& plan, const SplitChoice& choice);

// Cuts some rows, such as a fold's, in two. Groups stay whole, rows that depend on their neighbours
// are cut into an earlier and a later half, and classes are in proportion if the choice says so.
// The second half is empty if the rows are all of one group.
std::array<std::vector<std::uint32_t>, 2> halve_rows(const Table& table,
                                                     std::span<const std::uint32_t> rows,
                                                     const SplitChoice& choice);

}  // namespace mlpsweep
