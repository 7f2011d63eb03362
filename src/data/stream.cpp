#include "mlpsweep/data/stream.hpp"

#include <algorithm>
#include <array>

#include "kinds.hpp"
#include "matrices.hpp"
#include "message.hpp"
#include "mlpsweep/base/text.hpp"
#include "names.hpp"

namespace mlpsweep {
namespace {

using namespace data;

constexpr size_t streamed_cells = size_t{1} << 18;
constexpr size_t most_block_rows = 4096;
constexpr double unseen = -1;

// One of the trained table's inputs, and where the new file has it.
struct Input {
  const Column* column = nullptr;
  size_t place = 0;
  NameIndex labels;
};

Expected expected_of(const Schema& table) {
  Expected expected{.marks = table.marks};
  for (const Column& column : table.columns) {
    if (column.role != Role::input) continue;
    if (table.has_header) expected.names.insert(folded(column.name));
    for (const std::string& label : column.levels) expected.labels.insert(folded(label));
  }
  return expected;
}

std::vector<size_t> places_by_name(const Schema& table, const Heading& heading,
                                   const std::string& path) {
  const NameIndex index(heading.names);
  std::vector<size_t> places;
  InputErrors errors;
  for (const Column& column : table.columns) {
    if (column.role != Role::input) continue;
    const std::optional<size_t> place = index.find(column.name);
    const std::string again = column.name + " (2)";
    if (!place) {
      errors.add(fmt::format("{}: there is no column {}, which the net was trained on", path,
                             in_quotes(column.name)));
    } else if (index.find(again) &&
               std::ranges::find(table.columns, again, &Column::name) == table.columns.end()) {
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
  std::vector<size_t> places;  // Of the inputs.
};

Layout layout_without(const Schema& table, std::initializer_list<Role> omitted) {
  Layout layout;
  for (const Column& column : table.columns) {
    if (column.role == Role::input) layout.places.push_back(layout.width);
    if (std::ranges::find(omitted, column.role) == omitted.end()) ++layout.width;
  }
  return layout;
}

std::vector<size_t> places_by_position(const Schema& table, const Heading& heading,
                                       const std::string& path) {
  const std::array layouts{
      layout_without(table, {}), layout_without(table, {Role::target}),
      layout_without(table, {Role::target, Role::group, Role::part, Role::left_out})};
  const size_t width = heading.names.size();
  const auto* fit = std::ranges::find(layouts, width, &Layout::width);
  if (fit == layouts.end()) {
    refuse(path, 0,
           "has {}; where a file has no header, columns are matched by position, so it needs {}, "
           "or {} without the target",
           counted(static_cast<long long>(width), "column"), layouts[0].width, layouts[1].width);
  }
  const auto* wider = std::ranges::find(layouts, width + heading.empty_columns, &Layout::width);
  if (wider != layouts.end() && wider->places != fit->places) {
    refuse(path, 0,
           "every row ends in an empty cell, which may or may not be a column; write ? in it, or "
           "remove the last separator");
  }
  return fit->places;
}

}  // namespace

struct RowStream::State {
  Schema trained;
  MissingCells missing;
  std::unique_ptr<TextRows> text;
  std::optional<Matrices> matrices;
  std::vector<Input> inputs;
  std::optional<size_t> id_place;
  std::string id_name;
  size_t rows_read = 0;
  // Rows of bare separators count only once another row follows: spreadsheets end in many.
  size_t empty_rows = 0;
  std::span<const std::string_view> waiting;

  // A currency's sign may come or go, but 70 and 70% are different numbers.
  void require_unit(std::string_view cell, const Column& column) const {
    const std::string_view now = symbol_of(cell);
    const std::string_view then = column.symbol;
    if (now == then || (now.empty() && then != "%") || (then.empty() && now != "%")) return;
    refuse(text->file().path(), text->line(),
           "column {} had numbers with {} in training, but this cell holds {}; write them alike",
           in_quotes(column.name), then.empty() ? "no sign" : then, in_quotes(cell));
  }

  double value_of(std::string_view cell, const Input& input) const {
    const double number = parse_number(cell, text->style());
    if (!std::isnan(number)) {
      if (missing.has(number)) return no_value;
      if (number != 0 && input.column->kind == Kind::number) require_unit(cell, *input.column);
      return value_of(number, input);
    }
    if (input.column->kind == Kind::category) {
      // "NA" is missing, unless training knew it as a label in just that spelling.
      const std::optional<size_t> level = input.labels.find(cell);
      const bool is_exact = level && input.column->levels[*level] == cell;
      if (!is_exact && missing.has(cell)) return no_value;
      return level ? static_cast<double>(*level) : unseen;
    }
    if (missing.has(cell) || is_gap_among_numbers(cell)) return no_value;
    refuse(text->file().path(), text->line(), "{}", stray_word(input.column->name, cell));
  }

  static double value_of(double number, const Input& input) {
    if (input.column->kind == Kind::number || std::isnan(number)) return number;
    const std::optional<size_t> level = input.labels.find(number_label(number));
    return level ? static_cast<double>(*level) : unseen;
  }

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
      for (const Input& input : inputs) {
        to[row][input.column->slot] = value_of(waiting[input.place], input);
      }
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
      for (const Input& input : inputs) {
        to[row][input.column->slot] = value_of(cells[row][input.place], input);
      }
    }
    return cells.rows();
  }
};

RowStream::RowStream(const std::string& path, const Schema& trained_on, const ReadOptions& options,
                     const std::string& id_column, Targets)
    : state_(new State{trained_on, MissingCells(options.missing.empty() ? trained_on.missing_cells
                                                                        : options.missing)}) {
  State& state = *state_;
  if (holds_matrices(path)) {
    state.matrices.emplace(path);
  } else {
    state.text = open_text(path, options, expected_of(trained_on));
  }
  const Heading& heading = state.text ? state.text->heading() : state.matrices->heading();
  const std::vector<size_t> places = heading.has_header && trained_on.has_header
                                         ? places_by_name(trained_on, heading, path)
                                         : places_by_position(trained_on, heading, path);
  for (const Column& column : state.trained.columns) {
    if (column.role != Role::input) continue;
    state.inputs.push_back({&column, places[state.inputs.size()], NameIndex(column.levels)});
  }
  if (id_column.empty()) return;
  const std::vector<size_t> ids = NameIndex(heading.names).select(id_column, "id", path);
  if (ids.size() != 1) refuse(path, 0, "--id takes one column");
  state.id_place = ids.front();
  state.id_name = heading.names[ids.front()];
}

RowStream::~RowStream() = default;

std::optional<RowBlock> RowStream::next() {
  State& state = *state_;
  const size_t width = state.trained.width;
  const size_t rows = std::clamp<size_t>(streamed_cells / width, 1, most_block_rows);
  const auto values = std::make_shared<std::vector<double>>(rows * width, no_value);
  RowBlock block{.table = {{.task = state.trained.task, .width = width}}};
  const View<double> to{values->data(), rows, width, width};
  block.table.rows =
      state.text ? state.read_text(to, block.ids) : state.read_matrices(to, block.ids);
  if (block.table.rows == 0) return std::nullopt;
  state.rows_read += block.table.rows;
  block.table.values = {values, values->data()};
  return block;
}

const std::string& RowStream::id_name() const { return state_->id_name; }

}  // namespace mlpsweep
