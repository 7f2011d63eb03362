#include "sheet.hpp"

#include <algorithm>
#include <cstring>

#include "limits.hpp"
#include "message.hpp"
#include "mlpsweep/base/digest.hpp"
#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/base/text.hpp"

namespace mlpsweep::data {
namespace {

constexpr size_t block_cells = size_t{1} << 19;
constexpr size_t bytes_per_spelling = 96;  // A node of the map, apart from its text.

}  // namespace

void SheetColumn::note_number(std::string_view text, size_t line, size_t row) {
  const std::string_view symbol = symbol_of(text);
  const bool is_other =
      !symbol.empty() && first_with_symbol.line > 0 && symbol != symbol_of(first_with_symbol.text);
  Example& first = symbol.empty() ? first_plain : is_other ? other_symbol : first_with_symbol;
  if (first.line == 0) first = {{std::string(text), line}, row};
}

void Census::add(double cell) {
  if (std::isnan(cell)) {
    words += is_word(cell) ? 1 : 0;
    return;
  }
  ++numbers;
  low = std::min(low, cell);
  high = std::max(high, cell);
  is_whole = is_whole && data::is_whole(cell);
}

Sheet::Sheet(std::string path, const Heading& heading)
    : path(std::move(path)),
      has_header(heading.has_header),
      columns(heading.names.size()),
      width_(heading.names.size()) {
  for (size_t i = 0; i < width_; ++i) {
    columns[i].name = heading.names[i];
    if (!heading.declared.empty()) columns[i].declared = heading.declared[i];
  }
}

void Sheet::fill(TextRows& source, const MissingCells& missing) {
  size_t room = 0;
  for (auto cells = source.next(); !cells.empty(); cells = source.next()) {
    if (std::ranges::all_of(cells, &std::string_view::empty)) continue;
    if (rows_ == room) {
      // The rows so far tell the size of the whole, so a file that is too large fails early.
      if (rows_ > 0) require_room(static_cast<double>(rows_) / source.file().share_read());
      room += std::max({size_t{1}, block_cells / width_, rows_ / 4});
      reserve(room * width_);
    }
    if (rows_ == 0) first_line_ = source.line();
    double* row = &at(rows_++, 0);
    for (size_t i = 0; i < width_; ++i) row[i] = read_cell(cells[i], columns[i], source, missing);
  }
}

double Sheet::read_cell(std::string_view text, SheetColumn& column, const TextRows& source,
                        const MissingCells& missing) {
  if (column.is_skipped || text.empty()) return no_value;
  const auto remember = [&](Spellings& spellings, std::uint64_t bits) {
    if (spellings.size() > most_levels || spellings.contains(bits)) return;
    spellings.emplace(bits, Spelling{std::string(text), source.line()});
    spelling_bytes_ += bytes_per_spelling + text.size();
  };
  if (const double number = parse_number(text, source.style()); !std::isnan(number)) {
    if (missing.has(number)) return no_value;
    if (number != 0) column.note_number(text, source.line(), rows_ - 1);
    if (column.keeps_numbers) remember(column.numbers, bits_of(number));
    return number;
  }
  if (column.declared != Declared::labels && missing.has(text)) return no_value;
  const std::uint64_t bits = word_tag | digest(text) >> 14;
  remember(column.words, bits);
  return std::bit_cast<double>(bits);
}

void Sheet::fill(const Matrices& source, const MissingCells& missing) {
  require_room(static_cast<double>(source.rows()));
  reserve(source.rows() * width_);
  while (rows_ < source.rows()) {
    const size_t count = std::min(source.rows() - rows_, 1 + block_cells / width_);
    source.read(rows_, {&at(rows_, 0), count, width_, width_}, missing);
    rows_ += count;
  }
}

void Sheet::require_room(double rows) const {
  const double bytes =
      rows * static_cast<double>(width_ * sizeof(double)) + static_cast<double>(spelling_bytes_);
  const double limit = share_of_memory * memory_limit();
  if (bytes > limit) {
    refuse(path, 0, "needs about {} of memory, and a table may take {}; use fewer rows or columns",
           bytes_text(bytes), bytes_text(limit));
  }
  if (rows > most_rows) {
    refuse(path, 0, "has more than the limit of {} rows", with_commas(most_rows));
  }
}

void Sheet::reserve(size_t cells) {
  void* moved = std::realloc(cells_.get(), std::max<size_t>(1, cells) * sizeof(double));
  if (moved == nullptr) refuse(path, 0, "does not fit in memory; use fewer rows or columns");
  static_cast<void>(cells_.release());
  cells_.reset(static_cast<double*>(moved));
}

std::vector<double> Sheet::column(size_t index, size_t most_rows) const {
  std::vector<double> cells(std::min(rows_, most_rows));
  for (size_t row = 0; row < cells.size(); ++row) cells[row] = at(row, index);
  return cells;
}

Census Sheet::census(size_t column) const {
  Census census;
  for (size_t row = 0; row < rows_; ++row) census.add(at(row, column));
  return census;
}

std::vector<Census> Sheet::census() const {
  std::vector<Census> all(width_);
  for (size_t row = 0; row < rows_; ++row) {
    for (size_t column = 0; column < width_; ++column) all[column].add(at(row, column));
  }
  return all;
}

void Sheet::drop_rows_from(size_t row) {
  rows_ = row;
  for (SheetColumn& column : columns) {
    for (Example* example :
         {&column.first_plain, &column.first_with_symbol, &column.other_symbol}) {
      if (example->row >= row) *example = {};
    }
  }
}

void Sheet::drop_rows_without(std::span<const size_t> needed) {
  size_t kept = 0;
  for (size_t row = 0; row < rows_; ++row) {
    if (std::ranges::any_of(needed, [&](size_t i) { return std::isnan(at(row, i)); })) continue;
    if (kept != row) std::memcpy(&at(kept, 0), &at(row, 0), width_ * sizeof(double));
    ++kept;
  }
  rows_ = kept;
}

std::shared_ptr<const double> Sheet::release(std::span<const size_t> kept) {
  double* to = cells_.get();
  for (size_t row = 0; row < rows_ && kept.size() < width_; ++row) {
    for (const size_t column : kept) *to++ = at(row, column);
  }
  reserve(rows_ * kept.size());
  return std::move(cells_);
}

}  // namespace mlpsweep::data
