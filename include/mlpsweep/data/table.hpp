#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "mlpsweep/base/matrix.hpp"
#include "mlpsweep/data/schema.hpp"

namespace mlpsweep {

// An input, or a pair of inputs, that is the target in disguise.
struct Leak {
  std::vector<std::string> columns;  // Their names.
  std::string sentence;              // What was found, and the flag that leaves them out.

  static void fields(auto&& field) {
    field(Field{"columns"}, &Leak::columns);
    field(Field{"sentence"}, &Leak::sentence);
  }
};

// Rows that were read under a schema. Copies share the values. A group column holds numbers from 0,
// by first appearance; a part column holds 0 for train, 1 for validation and 2 for test.
struct Table : Schema {
  std::string path;
  size_t rows = 0;
  size_t dropped_rows = 0;  // They had no target.
  size_t closing_rows = 0;  // Totals and the like, which were passed over.
  // Of the values, roles, labels and groups in use: not of the path, the names or the spelling.
  std::uint64_t digest = 0;
  std::uint64_t file_digest = 0;  // Of the file's bytes.
  std::string note;               // Lines of the file that were passed over.
  std::vector<Leak> leaks;

  // For each row, a number below `rows` that the rows it depends on share; for rows that depend on
  // their neighbours, it numbers twenty stretches. Empty if rows are independent.
  std::vector<std::uint32_t> groups;
  // For each row, how many distinct times come before its own. Empty unless rows depend on time.
  std::vector<std::uint32_t> times;

  std::shared_ptr<const double> values;  // rows x width, row-major; NaN where missing.

  std::span<const double> row(size_t index) const { return {values.get() + index * width, width}; }

  // All but the values, which are sent separately and held once on each node.
  static void fields(auto&& field) {
    Schema::fields(field);
    field(Field{"path"}, &Table::path);
    field(Field{"rows"}, &Table::rows);
    field(Field{"dropped_rows"}, &Table::dropped_rows);
    field(Field{"closing_rows"}, &Table::closing_rows);
    field(Field{"digest"}, &Table::digest);
    field(Field{"file_digest"}, &Table::file_digest);
    field(Field{"note"}, &Table::note);
    field(Field{"leaks"}, &Table::leaks);
    field(Field{"groups"}, &Table::groups);
    field(Field{"times"}, &Table::times);
  }
};

// The table's `groups`, or a number of its own for each row if rows are independent.
std::vector<std::uint32_t> group_numbers(const Table& table);

// What was understood, in lines of text: the size and task, then column by column. It is stored in
// results files, so of the cells it shows only the target's class labels.
std::string describe(const Table& table);

}  // namespace mlpsweep
