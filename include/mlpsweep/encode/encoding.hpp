#pragma once

#include <algorithm>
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

// A corner of a curve that is straight between corners, and flat beyond the first and the last.
struct Knot {
  double from = 0;
  double to = 0;
  bool operator==(const Knot&) const = default;
};

// One input or output of a net, as a function of one cell of a table's row:
//
//   raw    = for a number, its value held between `low` and `high`; for a label, 1 if the cell has
//            that label and 0 if not; for either, `fill` if the cell is missing;
//            for a gap mark, 1 if the cell is missing and 0 if not
//   result = (raw - centre) / spread or, if there are knots, their curve at raw
struct Feature {
  std::int32_t slot = 0;
  std::int32_t level = -1;  // A label's index, or -1.
  bool marks_gap = false;
  bool is_continuous = false;  // A number that had more than two values in training.
  double fill = 0;
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  double centre = 0;
  double spread = 1;
  std::vector<Knot> knots;

  bool is_number() const { return level < 0 && !marks_gap; }

  // A net's output in the target's own units.
  double decode(double output) const { return std::clamp(output * spread + centre, low, high); }

  bool operator==(const Feature&) const = default;

  static void fields(auto&& field) {
    field(Field{"slot"}, &Feature::slot);
    field(Field{"level"}, &Feature::level);
    field(Field{"marks_gap"}, &Feature::marks_gap);
    field(Field{"is_continuous"}, &Feature::is_continuous);
    field(Field{"fill"}, &Feature::fill);
    field(Field{"low"}, &Feature::low);
    field(Field{"high"}, &Feature::high);
    field(Field{"centre"}, &Feature::centre);
    field(Field{"spread"}, &Feature::spread);
    field(Field{"knots"}, &Feature::knots);
  }
};

struct Encoding {
  std::vector<Feature> inputs;   // Those of one column lie together.
  std::vector<Feature> outputs;  // One for each class (0 or 1, unscaled), or each target.

  bool operator==(const Encoding&) const = default;

  static void fields(auto&& field) {
    field(Field{"inputs"}, &Encoding::inputs);
    field(Field{"outputs"}, &Encoding::outputs);
  }
};

struct EncodingOptions {
  Scale scale = Scale::none;
  bool mark_gaps = false;   // A column with gaps gets one more input, which is 1 where it has one.
  bool clamp = false;       // Regression outputs are held within the range of the targets.
  size_t keep_columns = 0;  // At most this many columns give inputs; 0 for all.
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
