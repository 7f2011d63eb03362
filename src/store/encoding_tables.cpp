#include "encoding_tables.hpp"

#include <algorithm>
#include <string>

#include "mlpsweep/h5/records.hpp"

namespace mlpsweep {
namespace {

// A row of `inputs` or `outputs`.
struct StoredFeature : Feature {
  std::int32_t encoding = 0;
  std::string column{};
  std::string label{};
  std::int64_t knot_start = 0;
  std::int64_t knot_length = 0;

  static void fields(auto&& field) {
    using F = StoredFeature;
    field(Field{"encoding", "The encoding that this row belongs to."}, &F::encoding);
    field(Field{"column", "The name of the table's column."}, &F::column);
    field(Field{"slot", "That column's slot in /model/columns."}, &F::slot);
    field(Field{"level", "The label that makes the raw value 1 and not 0; empty for a number."},
          &F::label);
    field(Field{"marks_gap", "Whether the raw value is 1 for a missing cell and 0 for any other."},
          &F::marks_gap);
    field(Field{"fill", "The raw value of a missing cell."}, &F::fill);
    field(Field{"low", "A lower number counts as this."}, &F::low);
    field(Field{"high", "A higher number counts as this."}, &F::high);
    field(Field{"centre", "With no knots, the net's value is (raw - centre) / spread."},
          &F::centre);
    field(Field{"spread", "With no knots, the net's value is (raw - centre) / spread."},
          &F::spread);
    field(Field{"knot_start", "Its first row of /model/knots."}, &F::knot_start);
    field(Field{"knot_length", "Its rows of /model/knots."}, &F::knot_length);
  }
};

struct StoredKnot : Knot {
  static void fields(auto&& field) {
    field(Field{"from", "A raw value. The curve is straight between knots, and flat beyond them."},
          &Knot::from);
    field(Field{"to", "The net's value there."}, &Knot::to);
  }
};

constexpr std::array sides{std::pair{"inputs", &Encoding::inputs},
                           std::pair{"outputs", &Encoding::outputs}};

void require(bool holds) {
  if (!holds) throw h5::Error("the encoding of /model does not fit its columns");
}

Feature restored(const StoredFeature& row, const Column& column,
                 std::span<const StoredKnot> knots) {
  Feature feature = row;
  require(row.low <= row.high);
  if (column.kind == Kind::category && !row.marks_gap) {
    const auto& levels = column.levels;
    // Labels are sorted in all but the oldest files.
    auto found = std::ranges::lower_bound(levels, row.label);
    if (found == levels.end() || *found != row.label) found = std::ranges::find(levels, row.label);
    require(found != levels.end());
    feature.level = static_cast<std::int32_t>(found - levels.begin());
  }
  const auto start = static_cast<size_t>(row.knot_start);
  const auto length = static_cast<size_t>(row.knot_length);
  require(start <= knots.size() && length <= knots.size() - start && length != 1);
  for (const Knot& knot : knots.subspan(start, length)) {
    require(feature.knots.empty() || feature.knots.back().from < knot.from);
    feature.knots.push_back(knot);
  }
  return feature;
}

}  // namespace

void write_encodings(const h5::Group& group, const Schema& schema,
                     std::span<const Encoding* const> encodings) {
  const std::vector<const Column*> columns = columns_by_slot(schema);
  std::vector<StoredKnot> knots;
  for (const auto& [name, side] : sides) {
    std::vector<StoredFeature> rows;
    for (std::int32_t number = 0; const Encoding* encoding : encodings) {
      for (const Feature& feature : encoding->*side) {
        const Column& column = *columns[static_cast<size_t>(feature.slot)];
        rows.push_back({feature, number, column.name,
                        feature.level < 0 ? "" : column.levels[static_cast<size_t>(feature.level)],
                        std::ssize(knots), std::ssize(feature.knots)});
        for (const Knot& knot : feature.knots) knots.push_back({knot});
      }
      ++number;
    }
    h5::write_table(group, name, rows);
  }
  h5::write_table(group, "knots", knots);
}

std::vector<Encoding> read_encodings(const h5::Group& group, const Schema& schema) {
  const std::vector<const Column*> columns = columns_by_slot(schema);
  const auto knots = h5::read_table<StoredKnot>(group, "knots");
  std::vector<Encoding> encodings;
  for (const auto& [name, side] : sides) {
    for (const StoredFeature& row : h5::read_table<StoredFeature>(group, name)) {
      const auto number = static_cast<size_t>(row.encoding);
      require(static_cast<size_t>(row.slot) < columns.size() && number <= encodings.size());
      if (number == encodings.size()) encodings.emplace_back();
      (encodings[number].*side)
          .push_back(restored(row, *columns[static_cast<size_t>(row.slot)], knots));
    }
  }
  for (const Encoding& encoding : encodings)
    require(!encoding.inputs.empty() && encoding.outputs.size() == schema.outputs());
  return encodings;
}

}  // namespace mlpsweep
