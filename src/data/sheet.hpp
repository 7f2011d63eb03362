#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "matrices.hpp"
#include "text_rows.hpp"

namespace mlpsweep::data {

// A cell is a double: a number, the plain NaN if it is missing, or for a word a NaN that carries 50
// bits of the word's hash. So the file is parsed once, before any column's kind is known, and the
// cells become the table's values in place.
inline constexpr std::uint64_t word_tag = 0x7ffc'0000'0000'0000;
inline std::uint64_t bits_of(double cell) { return std::bit_cast<std::uint64_t>(cell); }
inline bool is_word(double cell) { return (bits_of(cell) & word_tag) == word_tag; }

struct Spelling {
  std::string text;
  std::size_t line = 0;  // Where it first stood.
};
using Spellings = std::unordered_map<std::uint64_t, Spelling>;  // By the cell's bits.

struct Example : Spelling {
  std::size_t row = 0;
};

struct SheetColumn {
  std::string name;
  Declared declared = Declared::nothing;
  bool is_skipped = false;     // Its cells are not read.
  bool keeps_numbers = false;  // Class labels are shown as they were written: 01, not 1.
  Spellings words;             // The first of them, up to one more than a category may have.
  Spellings numbers;
  // The first number that has no symbol, that has one, and that has another. 0 needs none.
  Example first_plain;
  Example first_with_symbol;
  Example other_symbol;

  void note_number(std::string_view text, std::size_t line, std::size_t row);
};

// What a column's cells are.
struct Census {
  std::size_t numbers = 0;
  std::size_t words = 0;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  bool is_whole = true;

  void add(double cell);
};

// A file's cells, before they are understood.
class Sheet {
 public:
  Sheet(std::string path, const Heading& heading);

  void fill(TextRows& source, const MissingCells& missing);
  void fill(const Matrices& source, const MissingCells& missing);

  std::size_t rows() const { return rows_; }
  std::size_t first_line() const { return first_line_; }
  double& at(std::size_t row, std::size_t column) { return cells_.get()[row * width_ + column]; }
  double at(std::size_t row, std::size_t column) const {
    return cells_.get()[row * width_ + column];
  }
  std::vector<double> column(std::size_t index, std::size_t most_rows = SIZE_MAX) const;
  Census census(std::size_t column) const;
  std::vector<Census> census() const;

  void drop_rows_from(std::size_t row);
  void drop_rows_without(std::span<const std::size_t> needed);

  // Hands over the cells of the `kept` columns, which ascend.
  std::shared_ptr<const double> release(std::span<const std::size_t> kept);

  const std::string path;
  const bool has_header;
  std::vector<SheetColumn> columns;

 private:
  double read_cell(std::string_view text, SheetColumn& column, const TextRows& source,
                   const MissingCells& missing);
  void require_room(double rows) const;
  void reserve(std::size_t cells);

  std::size_t width_;
  std::size_t rows_ = 0;
  std::size_t first_line_ = 0;
  std::size_t spelling_bytes_ = 0;
  // From malloc: realloc moves the pages of a large block, where a vector would copy them.
  std::unique_ptr<double, void (*)(void*)> cells_{nullptr, std::free};
};

}  // namespace mlpsweep::data
