#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "mlpsweep/base/matrix.hpp"
#include "mlpsweep/data/table.hpp"

namespace mlpsweep {

enum class Scale { none, standard, minmax, clipped, robust };
constexpr auto names(Scale) {
  return std::to_array<std::string_view>({"none", "standard", "minmax", "clipped", "robust"});
}

// One input or output of a net, as a function of one value in a table's row:
//
//   raw    = value, held between `low` and `high`; for a one-hot feature, 1 if value == level
//            and 0 if not; `fill` if missing
//   result = (raw - centre) / spread
struct Feature {
  std::int32_t slot = 0;
  std::int32_t level = -1;  // -1 for a number.
  double fill = 0;
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  double centre = 0;
  double spread = 1;
};

struct Encoding {
  std::vector<Feature> inputs;
  std::vector<Feature> outputs;  // One for each class (0 or 1, unscaled), or each target.
};

struct EncodingOptions {
  Scale scale = Scale::none;
  bool mark_gaps = false;  // A column with gaps gets one more input, which is 1 where it has one.
  bool clamp = false;      // Regression outputs are held within the range of the targets.
  size_t keep_columns =
      0;  // Only so many columns, those that predict best, give inputs; 0 for all.
};

// Sees `rows` alone: a level that they lack, or a column that is constant in them, gets no input.
Encoding fit_encoding(const Table& table, std::span<const std::uint32_t> rows,
                      const EncodingOptions& options);

// Whether a few far values make up most of some input's spread, so that `clipped` may do better.
bool has_outliers(const Table& table);

// Writes one row of `result` for each of `rows`.
template <class T>
void encode(const Table& table, std::span<const std::uint32_t> rows,
            std::span<const Feature> features, View<T> result);

// For each class, the weight that gives all classes in `rows` the same total. Over `rows` the
// weights average 1. A class that `rows` lack gets 1.
std::vector<double> balanced_class_weights(const Table& table, std::span<const std::uint32_t> rows);

}  // namespace mlpsweep
