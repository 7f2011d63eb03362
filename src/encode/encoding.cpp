#include "mlpsweep/encode/encoding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "robust_scale.hpp"
#include "useful_columns.hpp"

namespace mlpsweep {
namespace {

constexpr size_t most_ranked_rows = 2000;
constexpr double outlier_spread = 3;      // The sd of all values over that of the clipped ones.
constexpr double rounding_share = 1e-13;  // Of a number's size: a few hundred last digits.
constexpr double narrow_share = 1e-5;

struct Fences {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
};

// A slot's values in a sample of the rows, without the missing ones.
std::vector<double> sampled_values(const Table& table, std::span<const std::uint32_t> rows,
                                   std::int64_t slot) {
  std::vector<double> values;
  for (size_t i = 0; i < rows.size(); i += 1 + rows.size() / most_ranked_rows) {
    if (const double value = table.row(rows[i])[slot]; !std::isnan(value)) values.push_back(value);
  }
  return values;
}

// Tukey's outer fences: three interquartile ranges past the quartiles.
Fences fences_of(std::vector<double> values) {
  if (values.empty()) return {};
  const auto ranked = [&](size_t rank) {
    std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
    return values[rank];
  };
  const double lower = ranked(values.size() / 4);
  const double upper = ranked(values.size() - 1 - values.size() / 4);
  const double reach = 3 * (upper - lower);
  return reach > 0 ? Fences{lower - reach, upper + reach} : Fences{};
}

// Of the values that one slot holds in some rows, the missing ones apart.
struct Statistics {
  Fences fences;  // Values are held within these before they are counted.
  double count = 0;
  double mean = 0;
  double squares = 0;  // Of the distances from the mean.
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  bool has_inner_values = false;  // Some lie strictly between `low` and `high`.
  std::vector<std::uint32_t> level_counts;

  double sd() const { return std::sqrt(squares / count); }
  bool lies_within(double share) const { return !(high - low > share * std::abs(mean)); }

  // A sum of shares is 1 in every row but for rounding, which scaling would blow up.
  bool is_constant() const {
    const bool is_whole = low == std::floor(low) && high == std::floor(high);
    return lies_within(is_whole ? 0 : rounding_share);
  }
};

// Two passes, since a sum of raw squares cancels when the mean dwarfs the spread.
std::vector<Statistics> gather(const Table& table, std::span<const std::uint32_t> rows,
                               Scale scale) {
  std::vector<Statistics> slots(table.width);
  for (const Column& column : table.columns) {
    if (column.slot < 0) continue;
    slots[column.slot].level_counts.resize(column.levels.size());
    if (scale == Scale::clipped && column.role == Role::input && column.kind == Kind::number)
      slots[column.slot].fences = fences_of(sampled_values(table, rows, column.slot));
  }
  const auto for_each_value = [&](auto action) {
    for (const std::uint32_t row : rows) {
      const std::span<const double> values = table.row(row);
      for (size_t slot = 0; slot < values.size(); ++slot) {
        const auto [low, high] = slots[slot].fences;
        if (!std::isnan(values[slot])) action(slots[slot], std::clamp(values[slot], low, high));
      }
    }
  };
  for_each_value([](Statistics& slot, double value) {
    slot.count += 1;
    slot.mean += value;
    slot.low = std::min(slot.low, value);
    slot.high = std::max(slot.high, value);
    if (!slot.level_counts.empty()) ++slot.level_counts.at(static_cast<size_t>(value));
  });
  for (Statistics& slot : slots) slot.mean /= std::max(1.0, slot.count);
  for_each_value([](Statistics& slot, double value) {
    slot.squares += (value - slot.mean) * (value - slot.mean);
    slot.has_inner_values |= slot.low < value && value < slot.high;
  });
  return slots;
}

Feature number_feature(std::int32_t slot, const Statistics& seen, Scale scale) {
  Feature feature{.slot = slot,
                  .is_continuous = seen.has_inner_values,
                  .fill = seen.mean,
                  .low = seen.fences.low,
                  .high = seen.fences.high};
  if (scale == Scale::none) return feature;
  feature.centre = seen.mean;
  if (!(seen.low < seen.high)) return feature;
  if (scale == Scale::minmax) feature.centre = (seen.low + seen.high) / 2;
  const double spread = scale == Scale::minmax ? (seen.high - seen.low) / 2 : seen.sd();
  if (spread > 0) feature.spread = spread;
  return feature;
}

// Standard scaling only centres these: at unit variance a rare level would dwarf every other input.
Feature flag_feature(Feature feature, double share, Scale scale) {
  if (scale != Scale::none) feature.centre = share;
  if (scale == Scale::minmax) feature.centre = feature.spread = 0.5;
  return feature;
}

class Encoder {
 public:
  Encoder(const Table& table, std::span<const std::uint32_t> rows, const EncodingOptions& options)
      : table_(table), rows_(rows), options_(options), slots_(gather(table, rows, options.scale)) {}

  void add_inputs(const Column& column, std::vector<Feature>& features) const {
    const auto slot = static_cast<std::int32_t>(column.slot);
    const Statistics& seen = slots_[slot];
    const double gaps = 1 - seen.count / static_cast<double>(rows_.size());
    if (seen.count == 0) return;
    // A column with one label is a ticked box, so a blank is 0 and not missing.
    if (column.levels.size() == 1) {
      const double share = seen.count / static_cast<double>(rows_.size());
      if (gaps > 0) features.push_back(flag_feature({slot, 0}, share, options_.scale));
      return;
    }
    if (!seen.is_constant()) {
      if (column.kind == Kind::number) features.push_back(number_input(slot));
      for (std::int32_t level = 0; level < std::ssize(column.levels); ++level) {
        if (const double share = seen.level_counts[level] / seen.count; share > 0)
          features.push_back(
              flag_feature({.slot = slot, .level = level, .fill = share}, share, options_.scale));
      }
    }
    if (options_.mark_gaps && gaps > 0)
      features.push_back(flag_feature({.slot = slot, .marks_gap = true}, gaps, options_.scale));
  }

  void add_outputs(const Column& column, std::vector<Feature>& features) const {
    const auto slot = static_cast<std::int32_t>(column.slot);
    for (std::int32_t level = 0; level < std::ssize(column.levels); ++level)
      features.push_back({slot, level});
    if (column.kind != Kind::number) return;
    features.push_back(number_feature(slot, slots_[slot], options_.scale));
    if (options_.clamp) hold_within_range(features.back());
  }

 private:
  Feature number_input(std::int32_t slot) const {
    const Statistics& seen = slots_[slot];
    Feature feature = number_feature(slot, seen, options_.scale);
    // Such a narrow column may vary by rounding alone, and new rows may be rounded more coarsely.
    if (options_.scale != Scale::none && seen.lies_within(narrow_share)) hold_within_range(feature);
    if (options_.scale != Scale::robust) return feature;
    std::vector<double> values = sampled_values(table_, rows_, slot);
    values.insert(values.end(), {seen.low, seen.high});
    std::ranges::sort(values);
    feature.fill = values[values.size() / 2];
    feature.knots = robust_knots(values, feature.centre, feature.spread);
    return feature;
  }

  void hold_within_range(Feature& feature) const {
    feature.low = slots_[feature.slot].low;
    feature.high = slots_[feature.slot].high;
  }

  const Table& table_;
  std::span<const std::uint32_t> rows_;
  const EncodingOptions& options_;
  std::vector<Statistics> slots_;
};

// The search has no branches, since a CPU cannot foresee where a row's value will fall.
double along(std::span<const Knot> knots, double value) {
  value = std::clamp(value, knots.front().from, knots.back().from);
  const Knot* left = knots.data();
  for (size_t count = knots.size() - 1; count > 1; count -= count / 2)
    left += count / 2 * static_cast<size_t>(left[count / 2].from <= value);
  return left->to + (value - left->from) * (left[1].to - left->to) / (left[1].from - left->from);
}

}  // namespace

Encoding fit_encoding(const Table& table, std::span<const std::uint32_t> rows,
                      const EncodingOptions& options) {
  const Encoder encoder(table, rows, options);
  Encoding encoding;
  for (const Column& column : table.columns) {
    if (column.role == Role::input) encoder.add_inputs(column, encoding.inputs);
    if (column.role == Role::target) encoder.add_outputs(column, encoding.outputs);
  }
  if (options.keep_columns > 0)
    encoding.inputs = useful_inputs(table, rows, encoding, options.keep_columns);
  return encoding;
}

bool has_outliers(const Table& table) {
  std::vector<std::uint32_t> rows(table.rows);
  std::iota(rows.begin(), rows.end(), 0);
  return !std::ranges::equal(
      gather(table, rows, Scale::standard), gather(table, rows, Scale::clipped),
      [](const Statistics& whole, const Statistics& clipped) {
        return whole.squares <= std::pow(outlier_spread, 2) * clipped.squares;
      });
}

template <class T>
void encode(const Table& table, std::span<const std::uint32_t> rows,
            std::span<const Feature> features, View<T> result) {
  for (size_t i = 0; i < rows.size(); ++i) {
    const double* values = table.row(rows[i]).data();
    T* out = result[i];
    for (const Feature& feature : features) {
      const double value = values[feature.slot];
      const double known = feature.level < 0 ? std::clamp(value, feature.low, feature.high)
                                             : static_cast<double>(value == feature.level);
      const double raw = feature.marks_gap   ? static_cast<double>(std::isnan(value))
                         : std::isnan(value) ? feature.fill
                                             : known;
      *out++ = static_cast<T>(feature.knots.empty() ? (raw - feature.centre) / feature.spread
                                                    : along(feature.knots, raw));
    }
  }
}

template void encode(const Table&, std::span<const std::uint32_t>, std::span<const Feature>,
                     View<float>);
template void encode(const Table&, std::span<const std::uint32_t>, std::span<const Feature>,
                     View<double>);

std::vector<double> balanced_class_weights(const Table& table,
                                           std::span<const std::uint32_t> rows) {
  std::vector<double> weights(table.outputs(), table.task == Task::classify ? 0 : 1);
  if (table.task != Task::classify) return weights;
  const std::int64_t slot = table.find(Role::target)->slot;
  for (const std::uint32_t row : rows) ++weights[static_cast<size_t>(table.row(row)[slot])];
  const auto present = std::ranges::count_if(weights, [](double count) { return count > 0; });
  for (double& weight : weights) {
    weight =
        weight > 0 ? static_cast<double>(rows.size()) / (static_cast<double>(present) * weight) : 1;
  }
  return weights;
}

}  // namespace mlpsweep
