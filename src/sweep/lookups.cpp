#include "lookups.hpp"

#include <algorithm>

namespace mlpsweep {

void set_up_lookups(PreparedRows& prepared) {
  // For each slot that is looked up, the place of each of its labels, and then of its gap mark.
  std::vector<std::vector<std::int32_t>> places(prepared.table.width);
  std::vector<size_t> slots;
  for (const Column& column : prepared.table.columns) {
    if (!has_many_labels(column)) continue;
    places[slots.emplace_back(column.slot)].resize(column.levels.size() + 1, -1);
  }
  std::vector<Feature>& features = prepared.encoding.inputs;
  const auto stays = [&](const Feature& feature) { return places[feature.slot].empty(); };
  const std::span<Feature> moved(std::stable_partition(features.begin(), features.end(), stays),
                                 features.end());
  for (Feature& feature : moved)
    feature = {.slot = feature.slot, .level = feature.level, .marks_gap = feature.marks_gap};
  // A layer needs at least one input of its own.
  prepared.inputs = std::max<size_t>(1, features.size() - moved.size());
  for (std::int32_t i = 0; const Feature& feature : std::span(features).subspan(prepared.inputs))
    (feature.marks_gap ? places[feature.slot].back() : places[feature.slot][feature.level]) = i++;

  prepared.labels.reserve(prepared.order.size() * slots.size());
  for (const std::uint32_t row : prepared.order) {
    for (const size_t slot : slots) {
      const double label = prepared.table.row(row)[slot];
      prepared.labels.push_back(std::isnan(label) ? places[slot].back()
                                                  : places[slot].at(static_cast<size_t>(label)));
    }
  }
}

}  // namespace mlpsweep
