#include "dialect.hpp"

#include <algorithm>
#include <map>

#include "message.hpp"

namespace mlpsweep::data {
namespace {

constexpr std::string_view separators = "\t;|,";  // In order of preference.

// What a separator makes of the records that have its usual width.
struct SeparatorFit {
  char separator = ',';
  size_t width = 0;
  double records = 0;  // Their share of all records.
  // Shares of their cells:
  double numbers = 0;
  double unsplit = 0;      // Those that hold another separator.
  double number_runs = 0;  // Those that hold several numbers with blanks between.

  double score() const { return width < 2 ? 0 : records * (4 - 3 * unsplit + numbers); }
};

bool is_run_of_numbers(std::string_view cell) {
  if (cell.find_first_of(" \t") == std::string_view::npos) return false;
  Record pieces;
  split_record(cell, true, any_blanks, pieces);
  return std::ranges::all_of(pieces.cells, is_number_in_any_style);
}

SeparatorFit try_separator(std::string_view text, bool ends_file, char separator) {
  constexpr size_t cells_per_record = 100;
  std::vector<Record> records = sample_records(text, ends_file, separator);
  SeparatorFit fit{.separator = separator, .width = usual_width(records)};
  std::erase_if(records, [](const Record& r) { return !r.has_content(); });
  double cells = 0;
  for (const Record& record : records) {
    if (record.cells.size() != fit.width || record.has_open_quote) continue;
    // Text after a closing quote is rare, unless the true separator is among it.
    fit.records += (record.has_text_after_quote ? 0.25 : 1) / static_cast<double>(records.size());
    for (const auto cell : std::span(record.cells).first(std::min(fit.width, cells_per_record))) {
      ++cells;
      if (is_number_in_any_style(cell)) {
        ++fit.numbers;
      } else if (is_run_of_numbers(cell)) {
        ++fit.number_runs;
      } else if (cell.find_first_of(separators) != std::string_view::npos) {
        ++fit.unsplit;
      }
    }
  }
  for (double* share : {&fit.numbers, &fit.unsplit, &fit.number_runs})
    *share /= std::max(1.0, cells);
  return fit;
}

// Blanks also lie within cells, so they must explain the text better than any other separator does.
bool blanks_fit_better(const SeparatorFit& blanks, const SeparatorFit& other) {
  if (blanks.width < 2) return false;
  if (other.width < 2) return true;
  if (blanks.records < other.records) return false;
  if (other.number_runs > 0.15 && blanks.numbers > other.numbers) return true;
  return blanks.records > other.records &&
         (other.records < 0.5 || (blanks.unsplit == 0 && blanks.width >= other.width));
}

// How many cells are numbers only if the decimal mark is a point, or only if it is a comma.
struct Votes {
  size_t point = 0;
  size_t comma = 0;
  std::string_view doubtful;  // The first cell, such as 1,234, whose value depends on the mark.
  size_t doubtful_line = 0;
};

Votes count_votes(std::span<const Record> records, size_t line) {
  Votes votes;
  for (const Record& record : records) {
    for (const std::string_view cell : record.cells) {
      const double with_point = parse_number(cell, {'.', true});
      const double with_comma = parse_number(cell, {',', true});
      if (std::isnan(with_point) != std::isnan(with_comma)) {
        ++(std::isnan(with_comma) ? votes.point : votes.comma);
      } else if (!std::isnan(with_point) && with_point != with_comma && votes.doubtful.empty()) {
        votes.doubtful = cell;
        votes.doubtful_line = line;
      }
    }
    line += record.lines;
  }
  return votes;
}

char guess_decimal(const Votes& votes, char separator, std::string_view known_marks,
                   const std::string& path) {
  if (votes.point > 0 && (separator == ',' || votes.point >= votes.comma)) return '.';
  if (votes.comma > 0) return ',';
  if (votes.doubtful.empty()) return '.';
  const char mark = votes.doubtful.find(',') == std::string_view::npos ? '.' : ',';
  if (known_marks.size() == 2 && known_marks.front() == separator) return known_marks.back();
  if (separator == ',') return '.';
  // Semicolons go with decimal commas, and other separators with points. $1,686 is in doubt anyhow.
  if ((separator == ';') == (mark == ',') && (mark == '.' || symbol_of(votes.doubtful).empty()))
    return mark;
  refuse(path, votes.doubtful_line,
         "the mark in {} may set apart decimals or thousands; give --decimal . or --decimal ,",
         in_quotes(votes.doubtful));
}

}  // namespace

char parse_separator(std::string_view option) {
  const std::map<std::string, char> words{{"tab", '\t'},  {"\\t", '\t'},      {"space", any_blanks},
                                          {"comma", ','}, {"semicolon", ';'}, {"pipe", '|'}};
  if (const auto word = words.find(lower(option)); word != words.end()) return word->second;
  if (option.size() == 1 && option.find_first_of("\"\r\n") != 0) return option.front();
  throw InputError(
      fmt::format("--separator {}: give one character, tab or space", in_quotes(option)));
}

char guess_separator(std::string_view text, bool ends_file) {
  SeparatorFit best;
  for (const char separator : separators) {
    const SeparatorFit fit = try_separator(text, ends_file, separator);
    if (fit.score() > best.score()) best = fit;
  }
  const SeparatorFit blanks = try_separator(text, ends_file, any_blanks);
  return blanks_fit_better(blanks, best) ? any_blanks : best.separator;
}

size_t usual_width(std::span<const Record> records) {
  std::map<size_t, size_t> counts;
  size_t usual = 0;
  for (const Record& record : records) {
    if (!record.has_content()) continue;
    if (++counts[record.cells.size()] >= counts[usual]) usual = record.cells.size();
  }
  return usual;
}

NumberStyle guess_number_style(std::span<const Record> records, char separator,
                               std::string_view option, std::string_view known_marks,
                               const std::string& path, size_t first_line) {
  if (option == "." || option == "point") return {'.', true};
  if (option == "," || option == "comma") return {',', true};
  if (!option.empty())
    throw InputError(fmt::format("--decimal {}: give . or ,", in_quotes(option)));
  const Votes votes = count_votes(records, first_line);
  // With no mark seen, a later 1,234 could be either, and must not pass for thousands.
  const bool has_marks = votes.point + votes.comma > 0 || !votes.doubtful.empty();
  return {guess_decimal(votes, separator, known_marks, path), has_marks};
}

}  // namespace mlpsweep::data
