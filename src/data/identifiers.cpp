#include "identifiers.hpp"

#include <algorithm>
#include <unordered_map>

#include "hints.hpp"
#include "kinds.hpp"
#include "limits.hpp"
#include "names.hpp"

namespace mlpsweep::data {
namespace {

constexpr size_t screened_rows = 10'000;
constexpr size_t most_guessed_levels = 250;
constexpr size_t most_slots = 12;  // Times of day, or ratios, that recur as labels.
constexpr size_t fewest_groups = 5;
constexpr size_t fewest_unnamed_groups = 10;

// How a column's values recur, in the file's order and in their own.
struct Pattern {
  size_t filled = 0;
  size_t distinct = 0;
  size_t repeated = 0;  // Distinct values that stand in several rows.
  size_t rises = 0;     // From one row to the next.
  size_t falls = 0;
  size_t unit_steps = 0;
  size_t neighbours = 0;       // Distinct values that differ by 1.
  size_t round = 0;            // Distinct values that end in 0.
  size_t commonest_size = 0;   // The most values that have one and the same number of rows.
  size_t answer_runs = 1;      // In the file's order.
  size_t answer_switches = 0;  // In the values' order.
  bool has_even_gaps = true;   // Between all rows' values, in their order.
  bool fixes_answer = true;    // Rows of one value have one answer.

  bool is_unique() const { return distinct == filled; }
  bool is_sorted() const { return rises == 0 || falls == 0; }
  bool is_in_runs() const { return rises + falls + 1 == distinct; }
  bool is_dense() const { return 2 * neighbours >= distinct; }
  bool is_small() const { return filled <= 5 * distinct; }
  bool has_many_small() const { return distinct >= 20 && is_small(); }
  bool has_equal_sizes() const { return 4 * commonest_size >= 3 * distinct; }
  bool mostly_repeats() const { return 5 * repeated >= 4 * distinct; }
};

Pattern find_pattern(const Sheet& sheet, size_t column, size_t rows, Answers answers) {
  Pattern pattern;
  std::vector<std::pair<double, double>> pairs;
  for (size_t row = 0; row < std::min(rows, sheet.rows()); ++row) {
    const double value = sheet.at(row, column);
    if (std::isnan(value)) continue;
    if (!pairs.empty()) {
      const double step = value - pairs.back().first;
      pattern.rises += step > 0 ? 1 : 0;
      pattern.falls += step < 0 ? 1 : 0;
      pattern.unit_steps += std::abs(step) == 1 ? 1 : 0;
      pattern.answer_runs += answers.values[row] != pairs.back().second ? 1 : 0;
    }
    pairs.emplace_back(value, answers.values[row]);
  }
  std::ranges::sort(pairs);
  pattern.filled = pairs.size();
  std::unordered_map<size_t, size_t> sizes;
  for (size_t first = 0, end = 0; first < pairs.size(); first = end) {
    const auto [value, answer] = pairs[first];
    while (end < pairs.size() && pairs[end].first == value) ++end;
    ++pattern.distinct;
    pattern.repeated += end - first > 1 ? 1 : 0;
    pattern.round += is_whole(value / 10) ? 1 : 0;
    pattern.fixes_answer &= pairs[end - 1].second == answer;
    pattern.commonest_size = std::max(pattern.commonest_size, ++sizes[end - first]);
    if (first == 0) continue;
    pattern.has_even_gaps &= value - pairs[first - 1].first == pairs[1].first - pairs[0].first;
    pattern.neighbours += value - pairs[first - 1].first == 1 ? 1 : 0;
    pattern.answer_switches += answer != pairs[first - 1].second ? 1 : 0;
  }
  return pattern;
}

Verdict left_out(std::string_view reason, bool is_last_resort = false) {
  return {.role = Role::left_out, .reason = reason, .is_last_resort = is_last_resort};
}

Verdict identifier(const Pattern& pattern, size_t rows, bool is_last_resort = false) {
  if (pattern.is_unique() || 2 * pattern.filled < rows) {
    return left_out("an identifier", is_last_resort);
  }
  return {Role::group, "an identifier that repeats", pattern.distinct, is_last_resort};
}

// Days as 20240131 or as a spreadsheet counts them, or seconds since 1970.
bool holds_dates(const Sheet& sheet, size_t column, const Census& census, Hint hint) {
  if (hint == Hint::date) return census.low > 10'000;
  if (!census.is_whole || census.low < 1900'00'00 || census.high > 2100'00'00) return false;
  return std::ranges::none_of(sheet.column(column), [](double value) {
    const double day = std::fmod(value, 100);
    const double month = std::fmod(value - day, 10'000) / 100;
    return day < 1 || day > 31 || month < 1 || month > 12;
  });
}

bool is_named_identifier(const Pattern& pattern, Hint hint) {
  if (hint == Hint::individual) return pattern.distinct >= fewest_groups;
  // A code with few values, such as store_id, describes its rows.
  return hint == Hint::code && pattern.distinct >= fewest_groups &&
         (pattern.distinct > most_guessed_levels / 10 || pattern.is_small());
}

Verdict judge_unique(const Pattern& pattern, Answers answers) {
  const size_t steps = pattern.filled - 1;
  // Filtering leaves gaps. The fewer the rows, the more easily counts are dense by chance.
  const size_t gaps = steps - pattern.unit_steps;
  if (pattern.is_sorted() && gaps <= (pattern.filled < 20 ? pattern.filled / 5 : steps / 2)) {
    return left_out("a row number", !answers.are_classes);
  }
  // Among counts, two rows are equal about half as often as they differ by 1. So the chance of 25
  // neighbours and no tie is (2/3)^25, or 4 in 100,000.
  const bool is_numbered = pattern.has_even_gaps && pattern.filled >= 10 &&
                           (answers.are_classes || pattern.neighbours > 0);
  if (pattern.neighbours >= 25 || is_numbered) {
    return left_out("an identifier", !answers.are_classes);
  }
  if (answers.are_classes && pattern.is_sorted() && pattern.filled >= 10 &&
      4 * pattern.answer_runs <= pattern.filled) {
    return left_out("it only follows the order of rows, which are sorted by class");
  }
  return {};
}

// Replicates come in small runs, or share their answer. A count may fix the answer too, but its
// rows are scattered or many, and its classes change at a few thresholds only.
bool holds_replicates(const Pattern& pattern, bool is_first, const Census& census,
                      Answers answers) {
  if (!pattern.mostly_repeats() || pattern.distinct < fewest_unnamed_groups) return false;
  const bool has_equal_sizes = pattern.has_equal_sizes();
  if (!pattern.fixes_answer) {
    const bool starts_a_count = census.low <= 1 || census.low >= 10'000 || census.low == 101 ||
                                census.low == 1000 || census.low == 1001;
    return pattern.is_in_runs() && has_equal_sizes && pattern.has_many_small() &&
           pattern.is_dense() && starts_a_count;
  }
  if (pattern.is_in_runs() && (has_equal_sizes || pattern.has_many_small())) return true;
  const bool has_scattered_classes = answers.are_classes && pattern.distinct >= 20 &&
                                     4 * pattern.answer_switches >= pattern.distinct;
  return (pattern.is_dense() || is_first || pattern.is_in_runs()) &&
         (has_scattered_classes || (has_equal_sizes && pattern.has_many_small()));
}

Verdict judge_whole_numbers(const Sheet& sheet, size_t column, const Census& census, Hint hint,
                            const Pattern& pattern, Answers answers) {
  if (pattern.filled < fewest_groups) return {};
  // Years and doses come in order and in equal runs by design.
  if (hint == Hint::quantity && !(answers.are_classes && pattern.is_unique())) return {};
  if (pattern.is_unique()) {
    if (const Verdict verdict = judge_unique(pattern, answers); verdict.role != Role::input) {
      return verdict;
    }
  }
  if (is_named_identifier(pattern, hint)) return identifier(pattern, sheet.rows());
  // Long numbers, handed out roughly in order, at the start of each row.
  const bool is_serial = column == 0 && census.low >= 1000 && census.high >= 100'000 &&
                         pattern.filled >= 50 && 2 * pattern.distinct > pattern.filled &&
                         4 * pattern.round < pattern.distinct && pattern.rises > 2 * pattern.falls;
  if (is_serial && !sheet.has_header) return identifier(pattern, sheet.rows(), true);
  return holds_replicates(pattern, column == 0, census, answers)
             ? identifier(pattern, sheet.rows(), true)
             : Verdict{};
}

bool is_code(std::string_view text) {
  return std::ranges::any_of(text, is_digit) && std::ranges::count(text, ' ') <= 1;
}

bool names_part(std::string_view text) { return part_named(text).has_value(); }

}  // namespace

Verdict judge_numbers(const Sheet& sheet, size_t column, const Census& census, Answers answers) {
  const Hint hint = hint_of(sheet.columns[column].name, column);
  if (holds_dates(sheet, column, census, hint)) return left_out("dates");
  if (!census.is_whole || census.low < 0) return {};
  if (hint == Hint::row_names) return left_out("row names");

  if (census.high - census.low + 1 < fewest_groups) return {};
  const auto judge = [&](size_t rows) {
    const Pattern pattern = find_pattern(sheet, column, rows, answers);
    return judge_whole_numbers(sheet, column, census, hint, pattern, answers);
  };
  // Sorting every column of a long table would take longer than reading it.
  const bool is_screened = sheet.rows() > screened_rows && hint <= Hint::quantity && column > 0;
  return is_screened && judge(screened_rows).role == Role::input ? Verdict{} : judge(sheet.rows());
}

Verdict judge_labels(const Sheet& sheet, size_t column, size_t levels, Answers answers) {
  const SheetColumn& cells = sheet.columns[column];
  const Hint hint = hint_of(sheet.columns[column].name, column);
  const bool are_slots = levels <= most_slots && 5 * levels <= sheet.rows() &&
                         share_of_words(cells, is_clock_time) == 1;
  if (!are_slots && share_of_words(cells, is_date_or_time) > 0.7) return left_out("dates or times");
  if (hint == Hint::row_names) return left_out("row names");
  if (levels <= 3 && levels > 1 && share_of_words(cells, names_part) == 1) {
    return left_out("it names parts; see --split column:NAME");
  }
  if (levels < fewest_groups) return {};
  if (levels <= 20 && sheet.rows() > screened_rows && hint == Hint::nothing) return {};
  const Pattern pattern = find_pattern(sheet, column, sheet.rows(), answers);
  const bool is_coded = share_of_words(cells, is_code) > 0.8;
  if (pattern.is_unique()) return left_out(is_coded ? "an identifier" : "names or free text");
  // "Subject" and "animal" are as often kinds as individuals.
  const bool is_kind = !is_coded && words_in_name(cells.name).size() == 1 && levels < 20;
  if (is_named_identifier(pattern, hint) && !is_kind) return identifier(pattern, sheet.rows());
  if (levels < fewest_unnamed_groups) return {};

  const bool has_replicates = pattern.fixes_answer && pattern.mostly_repeats() &&
                              (is_coded || pattern.is_small() || levels > 20);
  const bool has_replicate_runs = pattern.has_many_small() && pattern.mostly_repeats() &&
                                  (pattern.is_in_runs() || pattern.has_equal_sizes());
  if (has_replicates || has_replicate_runs) return identifier(pattern, sheet.rows(), true);
  if (is_coded && (pattern.is_small() || levels > most_guessed_levels ||
                   (levels > 20 && pattern.is_in_runs()))) {
    return identifier(pattern, sheet.rows());
  }
  if (2 * levels > pattern.filled) return left_out("names or free text");
  return levels > most_guessed_levels ? left_out("too many categories") : Verdict{};
}

bool mirrors(const Sheet& sheet, size_t column, Answers answers) {
  // By their bits, so that a blank is a value too.
  std::unordered_map<std::uint64_t, double> answer_of;
  std::unordered_map<double, std::uint64_t> value_of;
  for (size_t row = 0; row < sheet.rows(); ++row) {
    const std::uint64_t value = bits_of(sheet.at(row, column));
    const double answer = answers.values[row];
    const bool agrees = answers.are_classes
                            ? answer_of.try_emplace(value, answer).first->second == answer &&
                                  value_of.try_emplace(answer, value).first->second == value
                            : value == bits_of(answer);
    if (!agrees) return false;
  }
  return true;
}

}  // namespace mlpsweep::data
