#include "header.hpp"

#include <algorithm>
#include <set>

#include "cell.hpp"
#include "dialect.hpp"
#include "series.hpp"

namespace mlpsweep::data {
namespace {

using RowCells = std::vector<std::string_view>;

constexpr size_t most_title_rows = 100;
constexpr size_t most_judged_columns = 200;

// How a record's cells compare with the cells below them.
struct Likeness {
  size_t numeric_columns = 0;
  size_t numbers = 0;         // In those columns.
  size_t words = 0;           // In those columns.
  size_t known_labels = 0;    // Words that recur below, in the other columns.
  size_t new_labels = 0;      // Words that do not, although their columns' labels repeat.
  size_t expected_words = 0;  // Names that the flags use.

  bool is_names() const {
    if (expected_words > 0 && known_labels == 0) return true;
    if (numeric_columns == 0) return 2 * known_labels <= new_labels;
    return 2 * words >= numeric_columns && words > numbers;
  }
};

std::vector<double> numbers_in(const RowCells& cells, std::span<const size_t> columns) {
  std::vector<double> numbers;
  for (const size_t column : columns) {
    const double value = parse_number(cells[column]);
    numbers.push_back(std::isnan(value) ? parse_number(cells[column], {','}) : value);
  }
  return numbers;
}

// A long axis may have one step out of order: pandas numbers a target that was joined on from 0.
bool is_in_order(const std::vector<double>& values) {
  size_t rises = 0;
  size_t falls = 0;
  for (size_t i = 1; i < values.size(); ++i) {
    rises += values[i] > values[i - 1] ? 1 : 0;
    falls += values[i] < values[i - 1] ? 1 : 0;
  }
  return std::max(rises, falls) + (values.size() > 5 ? 2 : 1) >= values.size();
}

bool has_even_steps(const std::vector<double>& values) {
  if (values.size() < 4) return values == std::vector<double>{0, 1, 2};
  const double step = values[1] - values[0];
  for (size_t i = 2; i < std::max<size_t>(4, values.size() - 1); ++i) {
    if (!(std::abs(values[i] - values[i - 1] - step) < 1e-6 * std::abs(step))) return false;
  }
  return true;
}

bool lies_far_from(const std::vector<double>& values, std::span<const std::vector<double>> rows) {
  size_t far = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    Tally below;
    for (const std::vector<double>& row : rows) below.add(row[i]);
    far += std::max(values[i] - below.high, below.low - values[i]) > below.high - below.low ? 1 : 0;
  }
  return 2 * far > values.size() && rows.size() > 3;
}

// The first records of a file, and which of their columns hold numbers.
class FirstRecords {
 public:
  FirstRecords(std::span<const Record> records, size_t width) : records_(records), width_(width) {
    for (const Record& record : records) {
      if (record.fits(width) && record.has_content()) rows_.push_back(&record);
    }
    for (size_t column = 0; column < width; ++column) {
      if (column < most_judged_columns || column + 1 == width) judge(column);
    }
  }

  // The record's cells, one for each column; or nothing if it cannot be a header or a row.
  std::optional<RowCells> cells_of(size_t index) const {
    const Record& record = records_[index];
    if (record.filled() == 0) return std::nullopt;
    RowCells cells = record.cells;
    // NumPy writes the header as a comment.
    if (cells.front() == "#" && cells.size() == width_ + 1) cells.erase(cells.begin());
    if (cells.front().starts_with("# ")) cells.front().remove_prefix(2);
    if (cells.size() == width_ || record.fits(width_)) {
      cells.resize(width_);
      return cells;
    }
    // R gives its column of row names no cell in the header.
    const bool is_just_above = !rows_.empty() && &record < rows_.front() &&
                               std::all_of(&record + 1, rows_.front(),
                                           [](const Record& below) { return below.filled() == 0; });
    if (cells.size() + 1 != width_ || !is_just_above || record.is_comment()) return std::nullopt;
    cells.insert(is_empty(width_ - 1, index) ? cells.end() : cells.begin(), "");
    return cells;
  }

  Likeness compare(const RowCells& cells, size_t index, const Expected& expected) const {
    Likeness like{.numeric_columns = numeric_.size()};
    for (const size_t column : numeric_) {
      if (is_gap_among_numbers(cells[column])) continue;
      ++(is_number_in_any_style(cells[column]) ? like.numbers : like.words);
    }
    for (const auto& [column, repeats] : labelled_) {
      if (is_gap_among_numbers(cells[column])) continue;
      const bool recurs = std::ranges::any_of(rows_, [&, at = column](const Record* row) {
        return row > &records_[index] && row->cells[at] == cells[at] && row->cells != cells;
      });
      like.known_labels += recurs ? 1 : 0;
      like.new_labels += !recurs && repeats ? 1 : 0;
    }
    for (const std::string_view cell : expected.names.empty() ? RowCells() : cells)
      like.expected_words += expected.names.contains(folded(cell)) ? 1 : 0;
    return like;
  }

  // Wavelengths, years or 0, 1, 2: numbers in order, and unlike the rows below.
  bool is_axis(const RowCells& cells, bool has_new_label) const {
    std::vector<size_t> columns = numeric_;
    std::erase_if(columns, [&](size_t column) { return is_gap_among_numbers(cells[column]); });
    if (columns.size() < 3 || rows_.size() < 3) return false;
    const std::vector<double> first = numbers_in(cells, columns);
    if (!is_in_order(first)) return false;
    std::vector<std::vector<double>> below;
    for (const Record* row : std::span(rows_).subspan(1)) {
      below.push_back(numbers_in(row->cells, columns));
    }
    return has_new_label || (has_even_steps(first) && !has_even_steps(below.back())) ||
           (first.size() >= 10 && std::ranges::none_of(below, is_in_order)) ||
           lies_far_from(first, below);
  }

  bool is_empty(size_t column, size_t below) const {
    return std::ranges::all_of(rows_, [&](const Record* row) {
      return row <= &records_[below] || row->cells[column].empty();
    });
  }

 private:
  void judge(size_t column) {
    size_t numbers = 0;
    size_t words = 0;
    std::set<std::string_view> labels;
    for (const Record* row : std::span(rows_).subspan(std::min(rows_.size() / 2, size_t{5}))) {
      const std::string_view cell = row->cells[column];
      if (is_gap_among_numbers(cell)) continue;
      if (is_number_in_any_style(cell)) {
        ++numbers;
      } else {
        ++words;
        labels.insert(cell);
      }
    }
    if (numbers > words && words <= 1 + numbers / 20) {
      numeric_.push_back(column);
    } else if (words > 0) {
      labelled_.emplace_back(column, 2 * labels.size() <= words + numbers);
    }
  }

  std::span<const Record> records_;
  size_t width_;
  std::vector<const Record*> rows_;  // Those with a cell for each column.
  std::vector<size_t> numeric_;
  std::vector<std::pair<size_t, bool>> labelled_;  // A column, and whether its labels repeat.
};

size_t distinct_names(const RowCells& cells) {
  std::unordered_set<std::string_view> names(cells.begin(), cells.end());
  return names.size() - names.count("");
}

// Of the rows of names above the first row of values, the first with the most names: titles and
// rows that group the columns have fewer.
std::optional<size_t> find_names(const FirstRecords& sample, std::span<const Record> records,
                                 const Expected& expected) {
  std::optional<size_t> best;
  size_t most = 0;
  size_t judged = 0;
  for (size_t i = 0; i < records.size() && judged < most_title_rows; ++i) {
    const std::optional<RowCells> cells = sample.cells_of(i);
    if (!cells) continue;
    const bool is_row = !records[i].is_comment() && 2 * records[i].filled() > cells->size();
    ++judged;
    const Likeness like = sample.compare(*cells, i, expected);
    if (!like.is_names()) {
      if (is_row && (records[i].filled() > 2 || cells->size() < 3)) break;
      continue;
    }
    const bool replaces_comment = best && records[*best].is_comment() && *best + 1 == i &&
                                  records[*best].cells.front() != "#";
    if (const size_t names = distinct_names(*cells); names > most || replaces_comment) {
      best = i;
      most = names;
    }
    // Without numbers, any later row of new labels would pass for names.
    if (is_row && (like.numeric_columns == 0 || most + 1 >= cells->size())) break;
  }
  return best;
}

// The header of new rows is the record with most of the schema's names. If none has any, the first
// is a header if it has only unknown words, although a row would have some number.
std::optional<size_t> find_known_names(const FirstRecords& sample, std::span<const Record> records,
                                       const Expected& expected) {
  std::optional<size_t> best;
  size_t most = 0;
  bool is_first = true;
  for (size_t i = 0; i < std::min(records.size(), most_title_rows); ++i) {
    const std::optional<RowCells> cells = sample.cells_of(i);
    if (!cells) continue;
    std::unordered_set<std::string> names;
    size_t sure_names = 0;  // Names that could not be values.
    bool has_value = false;
    for (const std::string_view& cell : *cells) {
      const std::string word = folded(cell);
      const bool is_value = is_number_in_any_style(cell) || expected.labels.contains(word);
      // R and pandas leave the first name empty.
      has_value |=
          is_value || (is_gap_among_numbers(cell) && (!cell.empty() || &cell != cells->data()));
      if (expected.names.contains(word) && names.insert(word).second && !is_value) ++sure_names;
    }
    const bool has_all = names.size() > 2 && names.size() == expected.names.size();
    if ((sure_names > 0 || has_all) && names.size() > most) {
      best = i;
      most = names.size();
    } else if (is_first && expected.has_numbers && !has_value && !records[i].is_comment()) {
      best = i;
    }
    if (has_all || (has_value && !records[i].is_comment() &&
                    2 * records[i].filled() > cells->size() && records[i].filled() > 2))
      break;
    is_first = is_first && records[i].is_comment();
  }
  return best;
}

// Whether a first record that was not taken for a header may be one all the same.
bool may_be_names(const FirstRecords& sample, const RowCells& cells, size_t index,
                  const Expected& expected) {
  if (expected.is_schema && expected.names.empty()) return sample.is_axis(cells, false);
  if (expected.is_schema) {  // Names such as 0 and 1.
    return std::ranges::all_of(expected.names, [&](const std::string& name) {
      return is_number_in_any_style(name) && std::ranges::count(cells, name) > 0;
    });
  }
  const Likeness like = sample.compare(cells, index, expected);
  const bool is_mixed = like.numeric_columns > 0 ? like.words > 0
                                                 : like.known_labels <= like.new_labels &&
                                                       distinct_names(cells) == cells.size();
  return is_mixed || sample.is_axis(cells, like.new_labels > like.known_labels);
}

// A damaged row or header is not a title: it must be reported, not passed over.
bool is_title(const Record& record, size_t width, char separator) {
  if (!record.has_content()) return true;
  const auto numbers =
      static_cast<size_t>(std::ranges::count_if(record.cells, is_number_in_any_style));
  if (record.fits(width)) {
    return record.filled() == 1 && numbers == 0 && width > 2 && record.cells[width - 1].empty();
  }
  if (2 * numbers > record.filled()) return false;
  return separator == any_blanks ? numbers <= 1 || 2 * numbers < record.filled()
                                 : record.filled() <= std::max<size_t>(2, width / 2);
}

}  // namespace

Start find_start(std::span<const Record> records, char separator, std::optional<bool> has_header,
                 const Expected& expected) {
  size_t width = usual_width(records);
  const FirstRecords sample(records, width);
  std::optional<size_t> names;
  if (has_header != false)
    names = (expected.is_schema ? find_known_names : find_names)(sample, records, expected);
  const auto is_passed_over = [&](const Record& record) {
    const bool is_new_row =
        expected.is_schema && has_header != true && record.fits(width) && !record.is_comment();
    return !is_new_row && is_title(record, width, separator);
  };
  const auto first_row = std::find_if_not(records.begin(), records.end() - 1, is_passed_over);
  Start start{names.value_or(first_row - records.begin())};
  Heading& heading = start.heading;
  // Without cells the record does not fit, which is reported when it is read as a row.
  if (const std::optional<RowCells> cells = sample.cells_of(start.record)) {
    heading.has_header = has_header.value_or(names.has_value());
    start.is_doubtful =
        !has_header && !names && may_be_names(sample, *cells, start.record, expected);
    // A separator at the end of every row makes no column. In new rows with no names it may.
    size_t used = width;
    while (used > 1 && (*cells)[used - 1].empty() && sample.is_empty(used - 1, start.record))
      --used;
    if (expected.is_schema && !heading.has_header) heading.empty_columns = width - used;
    width = used + heading.empty_columns;
    if (heading.has_header) heading.names.assign(cells->data(), cells->data() + width);
  }
  while (heading.names.size() < width)
    heading.names.push_back(std::to_string(heading.names.size() + 1));
  return start;
}

}  // namespace mlpsweep::data
