#pragma once

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "matrices.hpp"
#include "mlpsweep/data/frame.hpp"
#include "requests.hpp"
#include "series.hpp"

namespace mlpsweep::data {

// A cell is a double: a number, the plain NaN if it is empty, or a NaN that carries the index of a
// word. So a file is parsed once, before any column's kind is known, and the cells become the
// table's values in place. A column with far too many words for a category can only be identifiers,
// dates or prose: its further texts overflow into one string, and their cells carry their places.
inline constexpr std::uint64_t word_tag = 0x7ffc'0000'0000'0000;
inline constexpr std::uint64_t overflow_tag = 0x7ffe'0000'0000'0000;
inline std::uint64_t bits_of(double cell) { return std::bit_cast<std::uint64_t>(cell); }
inline bool is_word(double cell) { return (bits_of(cell) & overflow_tag) == word_tag; }
inline bool is_overflow(double cell) { return (bits_of(cell) & overflow_tag) == overflow_tag; }

// A distinct text in a column. A number is a word too where its spelling may matter, as in 007.
struct Word {
  std::uint64_t hash = 0;
  size_t end = 0;           // Of its text, among the column's.
  double value = no_value;  // The number that it spells, and once the column is read its value.
  std::uint32_t line = 0;   // Where it first stood.
  std::uint32_t rows = 0;
};

// How many of a column's cells are numbers, and how many are not. Missing ones do not count.
struct Census {
  size_t numbers = 0;
  size_t bare_numbers = 0;  // Those that are not words.
  size_t texts = 0;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  bool is_whole = true;

  size_t filled() const { return numbers + texts; }
  void add(double number, size_t rows = 1);
};

class SheetColumn {
 public:
  double cell_for(std::string_view text, double number, size_t line);
  std::string_view text_of(const Word& word) const;
  std::string_view text_in(double cell) const;  // Empty for a number that is no word.
  bool has_overflowed() const { return !overflow_.empty(); }
  size_t bytes() const { return words.size() * sizeof(Word) + texts_.size() + overflow_.size(); }
  const Word* word_in(double cell) const {
    return is_word(cell) ? &words[bits_of(cell) & ~word_tag] : nullptr;
  }

  std::string name;
  Declared declared = Declared::nothing;
  bool is_ignored = false;      // It is still read, since it may show which rows belong together.
  bool keeps_spelling = false;  // Its numbers are words, as far as the limit on labels.
  bool is_read = false;         // Its words have their values under the schema.
  bool holds_dates = false;
  std::optional<std::string_view> symbol;  // Of its numbers. One with another symbol is a word.
  std::vector<Word> words;
  Census census;

 private:
  size_t texts_seen_ = 0;
  std::string texts_;
  std::string overflow_;               // Each text ends in a NUL.
  std::vector<std::uint32_t> places_;  // An open-addressed table of the words' indices, plus 1.
};

// A table's cells, before its schema is known.
class Sheet {
 public:
  Sheet(std::string path, const Heading& heading, const Requests& requests,
        std::string_view missing_cells);

  void fill(TextRows& source);
  void fill(const Matrices& source);
  void fill(const Frame& source);

  size_t rows() const { return rows_; }
  bool is_text() const { return first_line > 0; }
  double& at(size_t row, size_t column) { return cells_.get()[row * width_ + column]; }
  double at(size_t row, size_t column) const { return cells_.get()[row * width_ + column]; }
  double value(size_t row, size_t column) const {
    const double cell = at(row, column);
    return is_word(cell) ? columns[column].words[bits_of(cell) & ~word_tag].value : cell;
  }
  std::vector<double> values(size_t column, std::span<const std::uint32_t> rows) const;
  std::vector<double> values(size_t column) const { return values(column, all_rows()); }
  std::vector<std::uint32_t> all_rows() const;
  bool is_missing(const SheetColumn& column, std::string_view text) const;
  bool is_missing(const SheetColumn& column, const Word& word) const {
    return is_missing(column, column.text_of(word));
  }

  void take_census();  // Also counts each word's rows.
  void drop_last_rows(size_t count) { rows_ -= std::min(rows_, count); }
  size_t drop_rows_without(std::span<const size_t> needed);

  // Hands over the values of the `kept` columns, which ascend.
  std::shared_ptr<const double> release(std::span<const size_t> kept);

  const std::string path;
  const bool has_header;
  const MissingCells missing;
  NumberStyle style;
  size_t first_line = 0;  // 0 unless the table is text.
  std::vector<SheetColumn> columns;

 private:
  double read_cell(std::string_view text, SheetColumn& column, size_t line);
  void require_room(double rows) const;
  void reserve(size_t cells);

  size_t width_;
  bool lists_missing_;
  size_t rows_ = 0;
  // From malloc: realloc moves the pages of a large block, where a vector would copy them.
  std::unique_ptr<double, void (*)(void*)> cells_{nullptr, std::free};
};

// The frame's names and types. Throws InputError if it has no column or too many.
Heading heading_of(const Frame& frame);

// The number in a frame's row, or the index of its label; NaN if it is missing.
double value_in(const Frame& frame, const FrameColumn& column, size_t row, bool is_ignored = false);

}  // namespace mlpsweep::data
