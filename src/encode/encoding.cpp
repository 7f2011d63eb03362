#include "mlpsweep/encode/encoding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace mlpsweep {
namespace {

constexpr size_t most_ranked_rows = 2000;
constexpr double outlier_spread = 3;  // Times that of the clipped values.

struct Fences {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
};

// Tukey's outer fences: three interquartile ranges past the quartiles.
Fences fences_of(const Table& table, std::span<const std::uint32_t> rows, std::int64_t slot) {
  std::vector<double> values;
  for (size_t i = 0; i < rows.size(); i += 1 + rows.size() / most_ranked_rows) {
    if (const double value = table.row(rows[i])[slot]; !std::isnan(value)) values.push_back(value);
  }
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
  Fences fences;  // The others are of values that were moved inside these.
  double count = 0;
  double mean = 0;
  double squares = 0;  // Of the distances from the mean.
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  std::vector<std::uint32_t> level_counts;
};

// Two passes, since a sum of raw squares cancels when the mean dwarfs the spread.
std::vector<Statistics> gather(const Table& table, std::span<const std::uint32_t> rows,
                               Scale scale) {
  std::vector<Statistics> slots(table.width);
  for (const Column& column : table.columns) {
    if (column.slot < 0) continue;
    slots[column.slot].level_counts.resize(column.levels.size());
    if (scale == Scale::clipped && column.role == Role::input && column.kind == Kind::number)
      slots[column.slot].fences = fences_of(table, rows, column.slot);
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
  });
  return slots;
}

Feature number_feature(std::int32_t slot, const Statistics& seen, Scale scale) {
  Feature feature{
      .slot = slot, .fill = seen.mean, .low = seen.fences.low, .high = seen.fences.high};
  if (scale == Scale::none) return feature;
  feature.centre = seen.mean;
  if (!(seen.low < seen.high)) return feature;
  if (scale == Scale::minmax) feature.centre = (seen.low + seen.high) / 2;
  const double spread =
      scale == Scale::minmax ? (seen.high - seen.low) / 2 : std::sqrt(seen.squares / seen.count);
  if (spread > 0) feature.spread = spread;
  return feature;
}

// Standard scaling only centres these: at unit variance a rare level would dwarf every other input.
Feature level_feature(std::int32_t slot, std::int32_t level, double share, double fill,
                      Scale scale) {
  Feature feature{.slot = slot, .level = level, .fill = fill};
  if (scale == Scale::standard || scale == Scale::clipped) feature.centre = share;
  if (scale == Scale::minmax) feature.centre = feature.spread = 0.5;
  return feature;
}

}  // namespace

Encoding fit_encoding(const Table& table, std::span<const std::uint32_t> rows,
                      const EncodingOptions& options) {
  const Scale scale = options.scale;
  const std::vector<Statistics> slots = gather(table, rows, scale);
  Encoding encoding;
  for (const Column& column : table.columns) {
    const bool is_target = column.role == Role::target;
    if (!is_target && column.role != Role::input) continue;
    const auto slot = static_cast<std::int32_t>(column.slot);
    const Statistics& seen = slots[slot];
    // A lone label is a tick, and a blank the want of one.
    const bool is_tick = column.levels.size() == 1;
    const auto counted = is_tick ? static_cast<double>(rows.size()) : seen.count;
    if (!is_target && !(seen.low < seen.high) && seen.count == counted) continue;
    std::vector<Feature>& features = is_target ? encoding.outputs : encoding.inputs;
    if (column.kind == Kind::number) features.push_back(number_feature(slot, seen, scale));
    for (std::int32_t level = 0; level < std::ssize(column.levels); ++level) {
      if (is_target) {
        features.push_back({.slot = slot, .level = level});
      } else if (seen.level_counts[level] > 0) {
        const double share = seen.level_counts[level] / counted;
        features.push_back(level_feature(slot, level, share, is_tick ? 0 : share, scale));
      }
    }
  }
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
      const double raw = feature.level < 0 ? std::clamp(value, feature.low, feature.high)
                                           : static_cast<double>(value == feature.level);
      *out++ = static_cast<T>(((std::isnan(value) ? feature.fill : raw) - feature.centre) /
                              feature.spread);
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
