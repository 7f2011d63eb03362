#include "mlpsweep/model/novelty.hpp"

#include <fmt/format.h>

#include "mlpsweep/base/text.hpp"

namespace mlpsweep {
namespace {

constexpr double usual_spreads = 20;

}  // namespace

Novelty::Novelty(const Model& model) {
  const std::vector<const Column*> columns = columns_by_slot(model.schema);
  std::vector<const Feature*> firsts(columns.size());  // Members may use different columns.
  for (const Member& member : model.members) {
    for (const Feature& input : member.encoding.inputs) {
      const Feature*& first = firsts[static_cast<size_t>(input.slot)];
      if (first == nullptr && !input.marks_gap) first = &input;
    }
  }
  for (const Feature* input : firsts) {
    if (input == nullptr) continue;
    ColumnTally& tally =
        tallies_.emplace_back(ColumnTally{columns[static_cast<size_t>(input->slot)]});
    if (!input->is_number()) continue;
    const bool is_scaled = input->centre != 0 || input->spread != 1;
    const double reach = is_scaled ? usual_spreads * input->spread : HUGE_VAL;
    tally.low = input->centre - reach;
    tally.high = input->centre + reach;
  }
}

void Novelty::add(const Table& rows) {
  rows_ += static_cast<long long>(rows.rows);
  for (size_t row = 0; row < rows.rows; ++row) {
    for (ColumnTally& tally : tallies_) {
      const double value = rows.row(row)[static_cast<size_t>(tally.column->slot)];
      tally.unusual += value < tally.low || value > tally.high ? 1 : 0;
      tally.missing += std::isnan(value) ? 1 : 0;
    }
  }
}

std::vector<std::string> Novelty::remarks() const {
  std::vector<std::string> remarks;
  for (const ColumnTally& tally : tallies_) {
    const auto remark = [&](const std::string& text) {
      remarks.push_back(fmt::format("Column \"{}\" {}.", tally.column->name, text));
    };
    const std::string rows = counted(tally.unusual, "row");
    if (rows_ > 1 && tally.missing == rows_ && tally.column->levels.size() != 1) {
      remark("is empty in every row");
    } else if (tally.unusual > 0 && tally.column->kind == Kind::number) {
      remark(fmt::format(
          "is far from its usual values in training in {}; predictions there may be poor", rows));
    } else if (tally.unusual > 0) {
      remark(fmt::format(
          "has a label that training never saw in {}; it counts as none of the known ones", rows));
    }
  }
  return remarks;
}

}  // namespace mlpsweep
