#include "mlpsweep/data/stream.hpp"

#include <algorithm>
#include <array>

#include "column_reader.hpp"
#include "message.hpp"
#include "sheet.hpp"

namespace mlpsweep {
namespace {

using namespace data;

constexpr size_t streamed_cells = size_t{1} << 18;
constexpr size_t most_block_rows = 4096;

bool is_wanted(const Column& column, Targets targets) {
  return column.role == Role::input || (column.role == Role::target && targets == Targets::read);
}

Expected expected_of(const Schema& schema) {
  Expected expected{.marks = schema.marks, .is_schema = true};
  for (const Column& column : schema.columns) {
    if (column.role != Role::input) continue;
    if (schema.has_header) expected.names.insert(folded(column.name));
    for (const std::string& label : column.levels) expected.labels.insert(folded(label));
    expected.has_numbers |= column.kind == Kind::number;
  }
  return expected;
}

std::vector<size_t> places_by_name(const Schema& schema, const Heading& heading, Targets targets,
                                   const std::string& path) {
  const NameIndex index(heading.names);
  std::vector<size_t> places;
  InputErrors errors;
  for (const Column& column : schema.columns) {
    if (!is_wanted(column, targets)) continue;
    const std::optional<size_t> place = index.find(column.name);
    const std::string again = (place ? heading.names[*place] : column.name) + " (2)";
    if (!place) {
      errors.add(fmt::format("{}: there is no column {}, which the net was trained on", path,
                             in_quotes(column.name)));
    } else if (index.has_exactly(again) &&
               std::ranges::count(schema.columns, column.name + " (2)", &Column::name) == 0) {
      errors.add(
          fmt::format("{}: several columns are named {}; keep one", path, in_quotes(column.name)));
    }
    places.push_back(place.value_or(0));
  }
  errors.throw_if_any();
  return places;
}

struct Layout {
  size_t width = 0;
  std::vector<size_t> places;  // Of the wanted columns.
};

// New rows may have all the trained table's columns, all but the targets, or only the wanted ones.
std::vector<size_t> places_by_position(const Schema& schema, const Heading& heading,
                                       Targets targets, const std::string& path) {
  std::array<Layout, 3> layouts;
  for (const Column& column : schema.columns) {
    const bool is_needed = is_wanted(column, targets);
    const std::array has{true, is_needed || column.role != Role::target, is_needed};
    for (size_t i = 0; i < layouts.size(); ++i) {
      if (is_needed) layouts.at(i).places.push_back(layouts.at(i).width);
      layouts.at(i).width += has.at(i) ? 1 : 0;
    }
  }
  const size_t width = heading.names.size();
  const Layout* fit = nullptr;
  for (const Layout& layout : layouts) {
    if (layout.width > width || layout.width + heading.empty_columns < width) continue;
    if (fit != nullptr && fit->width != layout.width && fit->places != layout.places) {
      refuse(path, 0,
             "every row ends in an empty cell, which may or may not be a column; write ? in it, or "
             "remove the last separator");
    }
    if (fit == nullptr) fit = &layout;
  }
  if (fit != nullptr) return fit->places;
  refuse(
      path, 0,
      "has {}; where a file has no header, columns are matched by position, so it needs {}{}",
      count_of(width, "column"), layouts[0].width,
      targets == Targets::read ? "" : fmt::format(", or {} without the target", layouts[1].width));
}

// One of the schema's columns, and where the new rows have it.
struct MatchedColumn {
  size_t place = 0;
  size_t slot = 0;
  ColumnReader reader;
};

std::vector<MatchedColumn> match_columns(const Schema& schema, const Heading& heading,
                                         Targets targets, const MissingCells& missing,
                                         NumberStyle style, const std::string& path) {
  const std::vector<size_t> places =
      (heading.has_header && schema.has_header ? places_by_name : places_by_position)(
          schema, heading, targets, path);
  std::vector<MatchedColumn> matched;
  matched.reserve(places.size());
  for (const Column& column : schema.columns) {
    if (is_wanted(column, targets))
      matched.push_back({places[matched.size()],
                         static_cast<size_t>(column.slot),
                         {column, missing, style, path}});
  }
  return matched;
}

// Rows of missing values, and a way to fill them in.
std::pair<Table, View<double>> blank_rows(const Schema& schema, size_t rows) {
  const auto values = std::make_shared<std::vector<double>>(rows * schema.width, no_value);
  Table table{{.task = schema.task, .width = schema.width}};
  table.rows = rows;
  table.values = {values, values->data()};
  return {table, {values->data(), rows, schema.width, schema.width}};
}

}  // namespace

struct RowStream::State {
  std::string path;
  Schema schema;
  MissingCells missing;
  std::unique_ptr<TextRows> text;
  std::optional<Matrices> matrices;
  std::vector<MatchedColumn> columns;
  std::optional<size_t> id_place;
  std::string id_name;
  size_t rows_read = 0;
  // Rows of bare separators count only once another row follows: spreadsheets end in many.
  size_t empty_rows = 0;
  std::span<const std::string_view> waiting;  // The row that follows them.

  // Each returns the number of rows that it filled.
  size_t read_text(View<double> to, std::vector<std::string>& ids) {
    for (size_t row = 0; row < to.rows; ++row) {
      while (waiting.empty()) {
        const std::span<const std::string_view> cells = text->next();
        if (cells.empty()) return row;
        if (std::ranges::all_of(cells, &std::string_view::empty)) {
          ++empty_rows;
        } else {
          waiting = cells;
        }
      }
      if (id_place) ids.emplace_back(empty_rows > 0 ? "" : waiting[*id_place]);
      if (empty_rows > 0) {
        --empty_rows;
        continue;
      }
      for (const auto& [place, slot, reader] : columns)
        to[row][slot] = reader.read(waiting[place], text->line());
      waiting = {};
    }
    return to.rows;
  }

  size_t read_matrices(View<double> to, std::vector<std::string>& ids) {
    Matrix<double> cells(std::min(to.rows, matrices->rows() - rows_read),
                         matrices->heading().names.size());
    matrices->read(rows_read, cells.view(), missing);
    for (size_t row = 0; row < cells.rows(); ++row) {
      if (id_place) ids.push_back(number_label(cells[row][*id_place]));
      for (const auto& [place, slot, reader] : columns)
        to[row][slot] = reader.read(cells[row][place]);
    }
    return cells.rows();
  }
};

RowStream::RowStream(const std::string& path, const Schema& schema, const ReadOptions& options,
                     const std::string& id_column, Targets targets)
    : state_(new State{
          path, schema,
          MissingCells(options.missing.empty() ? schema.missing_cells : options.missing)}) {
  State& state = *state_;
  if (holds_matrices(path)) {
    state.matrices.emplace(path);
  } else {
    state.text = open_text(path, options, expected_of(schema));
  }
  const Heading& heading = state.text ? state.text->heading() : state.matrices->heading();
  state.columns = match_columns(state.schema, heading, targets, state.missing,
                                state.text ? state.text->style() : NumberStyle(), state.path);
  if (id_column.empty()) return;
  const std::vector<size_t> ids = NameIndex(heading.names).select(id_column, "id", path);
  if (ids.size() != 1) refuse(path, 0, "--id takes one column");
  state.id_place = ids.front();
  state.id_name = heading.names[ids.front()];
}

RowStream::~RowStream() = default;

std::optional<RowBlock> RowStream::next() {
  State& state = *state_;
  auto [table, to] = blank_rows(
      state.schema, std::clamp<size_t>(streamed_cells / state.schema.width, 1, most_block_rows));
  RowBlock block{std::move(table)};
  block.table.rows =
      state.text ? state.read_text(to, block.ids) : state.read_matrices(to, block.ids);
  if (block.table.rows == 0) return std::nullopt;
  state.rows_read += block.table.rows;
  return block;
}

const std::string& RowStream::id_name() const { return state_->id_name; }

Table read_rows(const Frame& frame, const Schema& schema, Targets targets) {
  const MissingCells missing(schema.missing_cells);
  auto [table, to] = blank_rows(schema, frame.rows);
  for (const auto& [place, slot, reader] :
       match_columns(schema, heading_of(frame), targets, missing, {}, frame.name)) {
    const FrameColumn& column = frame.columns[place];
    std::vector<std::optional<double>> known(column.labels.size());
    for (size_t row = 0; row < frame.rows; ++row) {
      const double value = value_in(frame, column, row);
      if (column.type != FrameColumn::Type::labels || std::isnan(value)) {
        to[row][slot] = reader.read(value);
        continue;
      }
      std::optional<double>& level = known[static_cast<size_t>(value)];
      if (!level) level = reader.read(strip(column.labels[static_cast<size_t>(value)]), 0);
      to[row][slot] = *level;
    }
  }
  return table;
}

}  // namespace mlpsweep
