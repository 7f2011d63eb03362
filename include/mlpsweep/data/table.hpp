#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mlpsweep/base/matrix.hpp"
#include "mlpsweep/base/names.hpp"
#include "mlpsweep/base/record.hpp"

namespace mlpsweep {

enum class Task { classify, regress };
constexpr auto names(Task) { return std::to_array<std::string_view>({"classify", "regress"}); }

enum class Role { input, target, group, part, left_out };
constexpr auto names(Role) {
  return std::to_array<std::string_view>({"input", "target", "group", "part", "left_out"});
}

enum class Kind { number, category };
constexpr auto names(Kind) { return std::to_array<std::string_view>({"number", "category"}); }

struct Column {
  std::string name;  // From the header, or the column's number from 1.
  Role role = Role::input;
  Kind kind = Kind::number;
  std::vector<std::string> levels;  // A category's labels, sorted; a value is an index into them.
  std::string symbol;               // Of a currency or of percent, if its numbers have one.
  std::int64_t missing = 0;
  std::string note;        // Why it has this role, if that was a guess.
  std::int64_t slot = -1;  // Its place in a row of values; -1 if left out.

  static void fields(auto&& field) {
    field(Field{"name"}, &Column::name);
    field(Field{"role"}, &Column::role);
    field(Field{"kind"}, &Column::kind);
    field(Field{"levels"}, &Column::levels);
    field(Field{"symbol"}, &Column::symbol);
    field(Field{"missing"}, &Column::missing);
    field(Field{"note"}, &Column::note);
    field(Field{"slot"}, &Column::slot);
  }
};

// A data file as it was understood. Copies share the values. A group column holds numbers from 0,
// by first appearance; a part column holds 0 for train, 1 for validation and 2 for test.
struct Table {
  std::string path;
  Task task = Task::classify;
  std::vector<Column> columns;  // All of the file's, in its order.
  size_t rows = 0;
  size_t dropped_rows = 0;  // They had no target.
  size_t copies = 0;        // Repeated rows that splits keep with their originals.
  size_t width = 0;         // Values in a row.
  // Of the values, roles and levels in use: not of the path, the names or the file's spelling.
  std::uint64_t digest = 0;
  std::uint64_t file_digest = 0;  // Of the file's bytes.
  bool has_header = true;
  // How the file was spelt, for reading new rows alike.
  std::string missing_cells;  // As the user listed them.
  std::string marks;          // The separator, then the decimal mark. Empty if it showed none.
  std::string note;           // Lines of the file that were passed over.

  std::shared_ptr<const double> values;  // rows x width, row-major; NaN where missing.

  std::span<const double> row(size_t index) const { return {values.get() + index * width, width}; }

  size_t inputs() const;   // After one-hot encoding, over all rows.
  size_t outputs() const;  // Classes, or regression targets.

  const Column* find(Role role) const;  // The first with that role, or null.

  // All but the values, which travel apart and are held once on each node.
  static void fields(auto&& field) {
    field(Field{"path"}, &Table::path);
    field(Field{"task"}, &Table::task);
    field(Field{"columns"}, &Table::columns);
    field(Field{"rows"}, &Table::rows);
    field(Field{"dropped_rows"}, &Table::dropped_rows);
    field(Field{"copies"}, &Table::copies);
    field(Field{"width"}, &Table::width);
    field(Field{"digest"}, &Table::digest);
    field(Field{"file_digest"}, &Table::file_digest);
    field(Field{"has_header"}, &Table::has_header);
    field(Field{"missing_cells"}, &Table::missing_cells);
    field(Field{"marks"}, &Table::marks);
    field(Field{"note"}, &Table::note);
  }
};

// The columns in use, in the order of their slots. They are as constant as the table.
auto columns_by_slot(auto& table) {
  std::vector<decltype(table.columns.data())> columns(table.columns.size());
  for (auto& column : table.columns) {
    if (static_cast<size_t>(column.slot) < columns.size())
      columns[static_cast<size_t>(column.slot)] = &column;
  }
  std::erase(columns, nullptr);
  return columns;
}

// What was understood, in lines of text: the size and task, then column by column. It is stored in
// results files, so of the cells it shows only the target's class labels.
std::string describe(const Table& table);

}  // namespace mlpsweep
