#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mlpsweep/base/names.hpp"
#include "mlpsweep/base/record.hpp"

namespace mlpsweep {

using std::size_t;

namespace h5 {
class Group;
}

enum class Task { classify, regress };
constexpr auto names(Task) { return std::to_array<std::string_view>({"classify", "regress"}); }

enum class Role { input, target, group, part, left_out };
constexpr auto names(Role) {
  return std::to_array<std::string_view>({"input", "target", "group", "part", "left_out"});
}

enum class Kind { number, category };
constexpr auto names(Kind) { return std::to_array<std::string_view>({"number", "category"}); }

// Which cells of a category are one label: those spelt the same, also those that are the same
// number (1 and 1.0), or also those that differ only in letter case and the like.
enum class Match { spelling, value, folded };
constexpr auto names(Match) {
  return std::to_array<std::string_view>({"spelling", "value", "folded"});
}

struct Column {
  std::string name;  // From the header, or the column's number from 1.
  Role role = Role::input;
  Kind kind = Kind::number;
  std::vector<std::string> levels;  // A category's labels, sorted; a value is an index into them.
  Match match = Match::folded;
  std::string symbol;       // Of a currency or of percent, if its numbers have one.
  double no_reading = NAN;  // A number, such as -999, that stands for a missing value here.
  bool is_binary = false;   // Its numbers are all 0 or 1, so False and True can stand for them.
  std::int64_t missing = 0;
  std::string note;        // Why it is read so, if that was not asked for.
  std::int64_t slot = -1;  // Its place in a row of values; -1 if left out.

  static void fields(auto&& field) {
    field(Field{"name"}, &Column::name);
    field(Field{"role"}, &Column::role);
    field(Field{"kind"}, &Column::kind);
    field(Field{"levels"}, &Column::levels);
    field(Field{"match"}, &Column::match);
    field(Field{"symbol"}, &Column::symbol);
    field(Field{"no_reading"}, &Column::no_reading);
    field(Field{"is_binary"}, &Column::is_binary);
    field(Field{"missing"}, &Column::missing);
    field(Field{"note"}, &Column::note);
    field(Field{"slot"}, &Column::slot);
  }
};

// What makes rows depend on each other, so that a split must keep them in one part.
struct Dependence {
  enum class Cause {
    nothing,
    repeats,  // Rows that are equal throughout.
    column,   // Rows with one value in `column`.
    stem,     // Rows whose cells in `column` differ only in their last `pieces`: 310_1 and 310_2.
    order,    // Rows that are near each other in the file, or in time if `column` is set.
  };

  Cause cause = Cause::nothing;
  std::int64_t column = -1;  // Its place among all columns.
  std::int64_t pieces = 0;
  std::string sentence;  // What was found, and the flag that overrides it; empty if asked for.

  static void fields(auto&& field) {
    field(Field{"cause"}, &Dependence::cause);
    field(Field{"column"}, &Dependence::column);
    field(Field{"pieces"}, &Dependence::pieces);
    field(Field{"sentence"}, &Dependence::sentence);
  }
};
constexpr auto names(Dependence::Cause) {
  return std::to_array<std::string_view>({"nothing", "repeats", "column", "stem", "order"});
}

// All that was decided about a table. Rows are read under it with no further guess.
struct Schema {
  Task task = Task::classify;
  std::vector<Column> columns;  // All of the file's, in its order.
  size_t width = 0;             // Values in a row.
  Dependence dependence;
  bool has_header = true;
  std::string missing_cells;  // As the user listed them.
  std::string marks;          // The separator, then the decimal mark. Empty if it showed none.

  size_t inputs() const;   // After one-hot encoding, over all rows.
  size_t outputs() const;  // Classes, or regression targets.

  const Column* find(Role role) const;  // The first with that role, or null.

  static void fields(auto&& field) {
    field(Field{"task"}, &Schema::task);
    field(Field{"columns"}, &Schema::columns);
    field(Field{"width"}, &Schema::width);
    field(Field{"dependence"}, &Schema::dependence);
    field(Field{"has_header"}, &Schema::has_header);
    field(Field{"missing_cells"}, &Schema::missing_cells);
    field(Field{"marks"}, &Schema::marks);
  }
};

// The columns in use, in the order of their slots. The pointers are const if the schema is.
auto columns_by_slot(auto& schema) {
  std::vector<decltype(schema.columns.data())> columns(schema.columns.size());
  for (auto& column : schema.columns) {
    if (static_cast<size_t>(column.slot) < columns.size())
      columns[static_cast<size_t>(column.slot)] = &column;
  }
  std::erase(columns, nullptr);
  return columns;
}

// Adds attributes and the tables `columns` and `labels` to the group. Of the table's cells they
// hold only the labels of inputs and targets.
void write_schema(const h5::Group& group, const Schema& schema);

// Also reads the /model of format 1, whose labels are those of its `inputs` and `outputs`, in their
// order. Throws h5::Error if the contents do not make a schema.
Schema read_schema(const h5::Group& group);

}  // namespace mlpsweep
