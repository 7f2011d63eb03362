#include "kinds.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <unordered_set>

#include "limits.hpp"
#include "message.hpp"

namespace mlpsweep::data {
namespace {

constexpr size_t most_numeric_labels = 25;
constexpr size_t fewest_varied_words = 10;

const Spelling* spelling_of(const Spellings& spellings, double cell) {
  const auto found = spellings.find(bits_of(cell));
  return found == spellings.end() ? nullptr : &found->second;
}

bool is_stray(const SheetColumn& column, double cell) {
  if (!is_word(cell)) return false;
  const Spelling* word = spelling_of(column.words, cell);
  return word == nullptr || !is_gap_among_numbers(word->text);
}

// A number that is spelt in a way that this file's others are not.
bool is_misspelt_number(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  if (text.starts_with('<') || text.starts_with('>')) text = strip(text.substr(1));
  if (text.ends_with('-')) text.remove_suffix(1);
  return is_number_in_any_style(text) || !unit_of(text).empty();
}

// One distinct cell of a column.
struct Label {
  double cell = 0;
  size_t count = 0;
  std::string text;
  std::string key;

  // Numbers by value, then words.
  auto order() const { return std::pair(is_word(cell) ? HUGE_VAL : cell, std::string_view(key)); }
};

// None if there are too many.
std::vector<Label> distinct_labels(const Sheet& sheet, size_t index) {
  const SheetColumn& column = sheet.columns[index];
  std::unordered_map<std::uint64_t, size_t> counts;
  for (size_t row = 0; row < sheet.rows(); ++row) {
    const double cell = sheet.at(row, index);
    if (is_word(cell) || !std::isnan(cell)) ++counts[bits_of(cell)];
    if (counts.size() > most_levels) return {};
  }
  std::vector<Label> labels;
  for (const auto& [bits, count] : counts) {
    const auto cell = std::bit_cast<double>(bits);
    const Spelling* spelling = spelling_of(is_word(cell) ? column.words : column.numbers, cell);
    if (is_word(cell) && spelling == nullptr) return {};
    const std::string text = spelling != nullptr ? spelling->text : number_label(cell);
    labels.push_back({cell, count, text, folded(text)});
  }
  return labels;
}

// For identifiers, which need only be told apart.
size_t number_by_hash(Sheet& sheet, size_t column) {
  std::vector<std::pair<std::uint64_t, size_t>> cells;
  for (size_t row = 0; row < sheet.rows(); ++row) {
    const double cell = sheet.at(row, column);
    if (is_word(cell) || !std::isnan(cell)) cells.emplace_back(bits_of(cell), row);
  }
  std::ranges::sort(cells);
  size_t count = 0;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (i == 0 || cells[i].first != cells[i - 1].first) ++count;
    sheet.at(cells[i].second, column) = static_cast<double>(count - 1);
  }
  return count;
}

// In labels this short, case may be the meaning: the genotypes AA, Aa and aa.
bool case_may_matter(const Label& label) { return label.key.size() <= 2 && label.key != "no"; }

// The initials of yes and no, true and false, or male and female mean the same in either case.
bool are_initials(const std::vector<Label>& all) {
  const auto are_all = [&](std::string_view one, std::string_view other) {
    const auto ones = std::ranges::count(all, one, &Label::key);
    const auto others = std::ranges::count(all, other, &Label::key);
    return ones > 0 && others > 0 && ones + others == std::ssize(all);
  };
  return are_all("y", "n") || are_all("t", "f") || are_all("m", "f");
}

}  // namespace

Kind guess_kind(const Sheet& sheet, size_t index, const Census& census) {
  const SheetColumn& column = sheet.columns[index];
  if (column.declared == Declared::labels) return Kind::category;
  if (column.declared == Declared::numbers || census.words == 0) return Kind::number;
  if (census.numbers == 0) return Kind::category;
  size_t words = 0;
  std::unordered_set<double> numbers;
  for (size_t row = 0; row < sheet.rows(); ++row) {
    const double cell = sheet.at(row, index);
    words += is_stray(column, cell) ? 1 : 0;
    if (!std::isnan(cell) && numbers.size() <= most_numeric_labels) numbers.insert(cell);
  }
  const size_t cells = words + census.numbers;
  // Labels such as 2, 3, 4 and "5more"; or codes, of which some are all digits.
  const bool is_few_labels = (census.is_whole || column.first_plain.line == 0) &&
                             numbers.size() <= most_numeric_labels &&
                             2 * numbers.size() <= census.numbers + 2 &&
                             (words > census.numbers || (words >= 5 && 20 * words >= cells));
  const bool is_codes = column.words.size() >= fewest_varied_words && 10 * words >= cells &&
                        (census.is_whole || words > census.numbers) &&
                        share_of_words(column, is_misspelt_number) < 0.5;
  const bool is_lone_number = census.numbers == 1 && words > 2;
  const bool has_other_style = share_of_words(column, is_number_in_any_style) >= 0.5;
  return (is_few_labels || is_codes || is_lone_number) && !has_other_style ? Kind::category
                                                                           : Kind::number;
}

std::string stray_word(std::string_view column, std::string_view text) {
  return fmt::format("column {} is numeric, but this cell holds {}; mend it, or give {}",
                     in_quotes(column), in_quotes(text),
                     is_number_in_any_style(text) ? "--decimal" : "--missing");
}

void make_numbers(Sheet& sheet, size_t index) {
  const SheetColumn& column = sheet.columns[index];
  // Beside 5%, a plain 5 may be either 5 or 0.05.
  const bool is_percent = column.first_with_symbol.text.ends_with('%');
  const Spelling& odd =
      is_percent && column.first_plain.line > 0 ? column.first_plain : column.other_symbol;
  if (odd.line > 0) {
    refuse(sheet.path, odd.line,
           "column {} holds both {} and {}; write its numbers in one unit, or give --ignore",
           in_quotes(column.name), in_quotes(column.first_with_symbol.text), in_quotes(odd.text));
  }
  for (size_t row = 0; row < sheet.rows() && !column.words.empty(); ++row) {
    double& cell = sheet.at(row, index);
    if (is_stray(column, cell)) {
      const Spelling* known = spelling_of(column.words, cell);
      const Spelling word = known != nullptr ? *known : Spelling{"a word"};
      refuse(sheet.path, word.line, "{}, --categorical or --ignore{}",
             stray_word(column.name, word.text),
             word.line == sheet.first_line() ? "; delete the row if it holds units or more names"
                                             : "");
    }
    if (is_word(cell)) cell = no_value;
  }
}

Categories make_categories(Sheet& sheet, size_t column, bool keep_case) {
  std::vector<Label> labels = distinct_labels(sheet, column);
  if (labels.empty()) return {.count = number_by_hash(sheet, column)};
  const auto is_doubtful = [sure = are_initials(labels)](const Label& label) {
    return !sure && case_may_matter(label);
  };
  // Within a label, its commonest spelling comes first and names it.
  std::ranges::sort(labels, {}, [&](const Label& label) {
    const bool stays_apart = keep_case || is_doubtful(label);
    return std::tuple(label.order(), stays_apart ? 0 : ~label.count, std::string_view(label.text));
  });
  Categories result;
  std::unordered_map<std::uint64_t, double> places;
  for (size_t i = 0; i < labels.size(); ++i) {
    const Label& label = labels[i];
    const bool is_alike = !keep_case && i > 0 && label.order() == labels[i - 1].order();
    if (is_alike && !is_doubtful(label)) {
      result.note = "labels that differ only in case or spacing are joined";
    } else {
      result.labels.push_back(label.text);
    }
    if (is_alike && is_doubtful(label)) {
      result.doubt = fmt::format(
          "column {} holds both {} and {}; spell them alike, or give --categorical to keep them "
          "apart",
          in_quotes(sheet.columns[column].name), in_quotes(labels[i - 1].text),
          in_quotes(label.text));
    }
    places[bits_of(label.cell)] = static_cast<double>(result.labels.size() - 1);
  }
  places[bits_of(no_value)] = no_value;
  for (size_t row = 0; row < sheet.rows(); ++row) {
    sheet.at(row, column) = places.at(bits_of(sheet.at(row, column)));
  }
  result.count = result.labels.size();
  return result;
}

void require_no_units(const Sheet& sheet, size_t index, const Census& census) {
  const SheetColumn& column = sheet.columns[index];
  // A few, such as "36 months" and "60 months", serve well as categories.
  const size_t distinct = column.words.size();
  if (distinct <= most_numeric_labels && (distinct < 4 || 2 * distinct <= census.words)) return;
  std::map<std::string_view, size_t> units;
  const Spelling* first = nullptr;
  for (const auto& [bits, word] : column.words) {
    const std::string_view unit = is_number_in_any_style(word.text) ? "." : unit_of(word.text);
    if (unit.empty()) continue;
    ++units[unit];
    if (first == nullptr || word.line < first->line) first = &word;
  }
  if (std::ranges::none_of(units, [&](const auto& unit) { return 2 * unit.second > distinct; })) {
    return;
  }
  refuse(sheet.path, first->line,
         "column {} holds numbers written like {}; write them with no unit and the file's decimal "
         "mark, or give --ignore or --categorical",
         in_quotes(column.name), in_quotes(first->text));
}

std::optional<double> missing_code(const Sheet& sheet, size_t column, const Census& census) {
  const auto is_nines = [](double value) {
    constexpr std::array codes{-99.,    999.,     -999.,    9999.,    -9999.,
                               99'999., -99'999., 999'999., -999'999.};
    return std::ranges::find(codes, value) != codes.end();
  };
  if (!is_nines(census.low) && !is_nines(census.high)) return std::nullopt;
  Census rest;
  for (const double value : sheet.column(column)) {
    if (!is_nines(value)) rest.add(value);
  }
  for (const double end : {census.low, census.high}) {
    const double gap = std::max(rest.low - end, end - rest.high);
    if (rest.low < rest.high && gap > 3 * (rest.high - rest.low)) return end;
  }
  return std::nullopt;
}

std::string number_label(double number) { return fmt::format("{}", number); }

double share_of_words(const SheetColumn& column, bool (*test)(std::string_view)) {
  const auto passed =
      std::ranges::count_if(column.words, [&](const auto& word) { return test(word.second.text); });
  return static_cast<double>(passed) / std::max(1.0, static_cast<double>(column.words.size()));
}

}  // namespace mlpsweep::data
