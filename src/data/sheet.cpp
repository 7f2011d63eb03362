#include "sheet.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "message.hpp"
#include "mlpsweep/base/digest.hpp"
#include "mlpsweep/base/machine.hpp"

namespace mlpsweep::data {
namespace {

constexpr size_t block_cells = size_t{1} << 19;

}  // namespace

void Census::add(double number, size_t rows) {
  numbers += rows;
  low = std::min(low, number);
  high = std::max(high, number);
  is_whole = is_whole && data::is_whole(number);
}

double SheetColumn::cell_for(std::string_view text, double number, size_t line) {
  const auto place_of = [&](std::uint64_t hash) -> std::uint32_t& {
    size_t at = hash & (places_.size() - 1);
    while (places_[at] != 0 && words[places_[at] - 1].hash != hash)
      at = (at + 1) & (places_.size() - 1);
    return places_[at];
  };
  if (2 * words.size() >= places_.size()) {
    places_.assign(std::max<size_t>(8, 2 * places_.size()), 0);
    for (std::uint32_t i = 0; i < words.size(); ++i) place_of(words[i].hash) = i + 1;
  }
  const std::uint64_t hash = digest(text);
  std::uint32_t& place = place_of(hash);
  if (place == 0 && std::isnan(number) && ++texts_seen_ > 2 * most_levels) {
    const std::uint64_t start = overflow_.size();
    // Prose need only be told from other prose, so its digest is enough.
    const bool is_prose = text.size() > 48 && std::ranges::count(text, ' ') > 2;
    overflow_ += is_prose ? std::string_view(fmt::format("{:x}", hash)) : text;
    overflow_ += '\0';
    return std::bit_cast<double>(overflow_tag | start);
  }
  if (place == 0) {
    texts_ += text;
    words.push_back({hash, texts_.size(), number, static_cast<std::uint32_t>(line)});
    place = static_cast<std::uint32_t>(words.size());
  }
  return std::bit_cast<double>(word_tag | (place - 1));
}

std::string_view SheetColumn::text_of(const Word& word) const {
  const size_t start = &word == words.data() ? 0 : (&word - 1)->end;
  return std::string_view(texts_).substr(start, word.end - start);
}

std::string_view SheetColumn::text_in(double cell) const {
  if (is_overflow(cell)) return &overflow_[bits_of(cell) & ~overflow_tag];
  return is_word(cell) ? text_of(words[bits_of(cell) & ~word_tag]) : "";
}

Sheet::Sheet(std::string path, const Heading& heading, const Requests& requests,
             std::string_view missing_cells)
    : path(std::move(path)),
      has_header(heading.has_header),
      missing(missing_cells),
      columns(heading.names.size()),
      width_(heading.names.size()),
      lists_missing_(!missing_cells.empty()) {
  for (size_t i = 0; i < width_; ++i) {
    columns[i].name = heading.names[i];
    if (!heading.declared.empty()) columns[i].declared = heading.declared[i];
    columns[i].is_ignored = requests.columns[i].role == Role::left_out;
    // A target's numbers may be class labels, which are shown as they were written.
    columns[i].keeps_spelling =
        (columns[i].declared != Declared::nothing && columns[i].declared != Declared::numbers) ||
        requests.columns[i].kind == Kind::category || i == requests.targets.front();
  }
}

void Sheet::fill(TextRows& source) {
  style = source.style();
  size_t room = 0;
  for (auto cells = source.next(); !cells.empty(); cells = source.next()) {
    if (std::ranges::all_of(cells, &std::string_view::empty)) continue;
    if (rows_ == room) {
      // The rows so far tell the size of the whole, so a file that is too large fails early.
      if (rows_ > 0) require_room(static_cast<double>(rows_) / source.file().share_read());
      room += std::max({size_t{1}, block_cells / width_, rows_ / 4});
      reserve(room * width_);
    }
    const size_t line = source.line();
    if (rows_ == 0) first_line = line;
    double* row = &at(rows_++, 0);
    for (size_t i = 0; i < width_; ++i) row[i] = read_cell(cells[i], columns[i], line);
  }
}

double Sheet::read_cell(std::string_view text, SheetColumn& column, size_t line) {
  if (text.empty()) return no_value;
  const double number = parse_number(text, style);
  if (std::isnan(number)) return column.cell_for(text, number, line);
  if (missing.has(number)) return no_value;
  if (number != 0) {  // Zero is the same in any unit.
    const std::string_view symbol = symbol_of(text);
    const bool gains_currency = !symbol.empty() && symbol != "%" && column.symbol == "";
    if (!column.symbol || gains_currency) column.symbol = symbol;
    if (symbol != *column.symbol) return column.cell_for(text, number, line);
  }
  const bool is_spelt = column.keeps_spelling || is_padded(text);
  return is_spelt && column.words.size() <= most_levels ? column.cell_for(text, number, line)
                                                        : number;
}

void Sheet::fill(const Matrices& source) {
  require_room(static_cast<double>(source.rows()));
  reserve(source.rows() * width_);
  while (rows_ < source.rows()) {
    const size_t count = std::min(source.rows() - rows_, 1 + block_cells / width_);
    source.read(rows_, {&at(rows_, 0), count, width_, width_}, missing);
    rows_ += count;
  }
}

void Sheet::fill(const Frame& source) {
  require_room(static_cast<double>(source.rows));
  reserve(source.rows * width_);
  rows_ = source.rows;
  std::vector<std::vector<double>> label_cells(width_);
  for (size_t i = 0; i < width_; ++i) {
    for (const std::string& label : source.columns[i].labels)
      label_cells[i].push_back(read_cell(strip(label), columns[i], 0));
  }
  for (size_t row = 0; row < rows_; ++row) {
    for (size_t i = 0; i < width_; ++i) {
      const FrameColumn& column = source.columns[i];
      const double value = value_in(source, column, row, columns[i].is_ignored);
      if (column.type == FrameColumn::Type::labels && !std::isnan(value)) {
        at(row, i) = label_cells[i][static_cast<size_t>(value)];
      } else {
        at(row, i) = missing.has(value) ? no_value : value;
      }
    }
  }
}

void Sheet::require_room(double rows) const {
  double bytes = rows * static_cast<double>(width_ * sizeof(double));
  for (const SheetColumn& column : columns) bytes += static_cast<double>(column.bytes());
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

std::vector<double> Sheet::values(size_t column, std::span<const std::uint32_t> rows) const {
  std::vector<double> found(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) found[i] = value(rows[i], column);
  return found;
}

std::vector<std::uint32_t> Sheet::all_rows() const {
  std::vector<std::uint32_t> rows(rows_);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

bool Sheet::is_missing(const SheetColumn& column, std::string_view text) const {
  // Where a column is declared to be text, "NA" is text too.
  const bool is_believed = column.declared == Declared::labels ||
                           (column.declared == Declared::words && !lists_missing_);
  return text.empty() || (!is_believed && missing.has(text));
}

void Sheet::take_census() {
  for (SheetColumn& column : columns) {
    for (Word& word : column.words) word.rows = 0;
  }
  std::vector<Census> all(width_);
  for (size_t row = 0; row < rows_; ++row) {
    for (size_t i = 0; i < width_; ++i) {
      const double cell = at(row, i);
      if (!std::isnan(cell)) {
        all[i].add(cell);
      } else if (is_word(cell)) {
        ++columns[i].words[bits_of(cell) & ~word_tag].rows;
      } else if (is_overflow(cell)) {
        ++all[i].texts;
      }
    }
  }
  for (size_t i = 0; i < width_; ++i) {
    Census& census = columns[i].census = all[i];
    census.bare_numbers = census.numbers;
    for (const Word& word : columns[i].words) {
      if (word.rows > 0 && !std::isnan(word.value)) {
        census.add(word.value, word.rows);
      } else if (!is_missing(columns[i], word)) {
        census.texts += word.rows;
      }
    }
  }
}

size_t Sheet::drop_rows_without(std::span<const size_t> needed) {
  size_t kept = 0;
  for (size_t row = 0; row < rows_; ++row) {
    if (std::ranges::any_of(needed, [&](size_t i) { return std::isnan(value(row, i)); })) continue;
    if (kept != row) std::memcpy(&at(kept, 0), &at(row, 0), width_ * sizeof(double));
    ++kept;
  }
  return std::exchange(rows_, kept) - kept;
}

std::shared_ptr<const double> Sheet::release(std::span<const size_t> kept) {
  std::vector<size_t> changed(kept.begin(), kept.end());
  const bool moves = kept.size() < width_;
  if (!moves) std::erase_if(changed, [&](size_t i) { return columns[i].words.empty(); });
  double* to = cells_.get();
  for (size_t row = 0; row < rows_; ++row) {
    for (const size_t column : changed) (moves ? *to++ : at(row, column)) = value(row, column);
  }
  columns.clear();
  reserve(rows_ * kept.size());
  return std::move(cells_);
}

Heading heading_of(const Frame& frame) {
  if (frame.columns.empty()) refuse(frame.name, 0, "has no columns");
  require_few_columns(frame.name, frame.columns.size());
  Heading heading{.has_header = frame.has_names};
  for (const FrameColumn& column : frame.columns) {
    constexpr std::array types{Declared::numbers, Declared::words, Declared::dates};
    heading.declared.push_back(types.at(static_cast<size_t>(column.type)));
    heading.names.push_back(frame.has_names ? std::string(strip(column.name))
                                            : std::to_string(heading.declared.size()));
  }
  heading.make_names_distinct();
  return heading;
}

double value_in(const Frame& frame, const FrameColumn& column, size_t row, bool is_ignored) {
  const double value = column.values[static_cast<std::ptrdiff_t>(row) * column.stride];
  const bool is_label = column.type == FrameColumn::Type::labels;
  if (std::isnan(value) || (is_label && value < 0)) return no_value;
  if (is_label ? value >= static_cast<double>(column.labels.size())
               : std::abs(value) > largest_value) {
    if (is_ignored) return no_value;
    refuse(frame.name, 0, "row {} of column {} holds {}; store NaN for a missing value", row + 1,
           in_quotes(column.name), value);
  }
  return value + 0.0;  // The sum turns -0 into 0.
}

}  // namespace mlpsweep::data
