#include "kinds.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "message.hpp"

namespace mlpsweep::data {
namespace {

constexpr size_t most_numeric_labels = 25;
constexpr size_t fewest_varied_words = 10;
// How far a code for no reading lies from a column's other values, in units of their range.
constexpr double far_gap = 3;
constexpr double least_gap = 0.05;  // If it alone is negative.

// A number that is spelt in a way that this file's others are not.
bool is_misspelt_number(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  if (text.starts_with('<') || text.starts_with('>')) text = strip(text.substr(1));
  if (text.ends_with('-')) text.remove_suffix(1);
  return is_number_in_any_style(text) || !unit_of(text).empty();
}

// Whether all rows of each label follow each other, as those of an identifier do.
bool comes_in_runs(const Sheet& sheet, size_t column, size_t labels) {
  std::vector<double> cells(sheet.rows());
  for (size_t row = 0; row < cells.size(); ++row) cells[row] = sheet.at(row, column);
  return count_runs(cells) <= labels;
}

// The words among a column's numbers, apart from those that mean a gap.
struct Strays {
  size_t rows = 0;
  size_t distinct = 0;
  // Of the distinct words:
  size_t misspelt = 0;         // Numbers with a unit, brackets or the like.
  size_t other_style = 0;      // Numbers with the other decimal mark.
  size_t recurring_codes = 0;  // Words with a digit, in more than one row.
  size_t lettered = 0;         // Codes such as V57, which are no typing errors.

  explicit Strays(const Labels& labels) {
    for (const Label& label : labels) {
      if (!is_text(label) || is_gap_among_numbers(label.text)) continue;
      rows += label.rows;
      ++distinct;
      misspelt += is_misspelt_number(label.text) ? 1 : 0;
      other_style += is_number_in_any_style(label.text) ? 1 : 0;
      std::string_view rest = label.text;
      const size_t letters = take_while(rest, is_letter).size();
      lettered +=
          letters > 0 && letters <= 2 && is_number_in_any_style(rest) && is_digit(rest[0]) ? 1 : 0;
      recurring_codes += label.rows > 1 && has_digit(label.text) ? 1 : 0;
    }
  }
};

bool looks_like_code(double number) {
  std::string digits = number_label(std::abs(number));
  std::erase(digits, '.');
  const bool repeats_a_digit = digits.find_first_not_of(digits.front()) == std::string::npos;
  if (repeats_a_digit && digits.front() == '9') return number <= -9 || number >= 99;
  return (number <= -66 && (repeats_a_digit || is_whole(number / 100))) || number == -999.25 ||
         number == -32'768 || number == 32'767 || number == 65'535;
}

}  // namespace

Labels labels_of(const Sheet& sheet, size_t index) {
  const SheetColumn& column = sheet.columns[index];
  Labels labels;
  for (const Word& word : column.words) {
    if (labels.size() > most_levels) return labels;
    if (word.rows > 0 && !sheet.is_missing(column, word))
      labels.push_back({std::string(column.text_of(word)), word.value, word.rows, word.line});
  }
  if (column.has_overflowed()) labels.resize(most_levels + 1, {"...", no_value, 1});
  std::map<double, size_t> numbers;
  for (size_t row = 0; column.census.bare_numbers > 0 && row < sheet.rows(); ++row) {
    if (labels.size() + numbers.size() > most_levels) break;
    if (const double cell = sheet.at(row, index); !std::isnan(cell)) ++numbers[cell];
  }
  for (const auto& [number, rows] : numbers) labels.push_back({number_label(number), number, rows});
  return labels;
}

Kind guess_kind(const Sheet& sheet, size_t index) {
  const SheetColumn& column = sheet.columns[index];
  const Census& census = column.census;
  if (column.declared == Declared::labels || column.declared == Declared::words)
    return Kind::category;
  if (column.declared == Declared::numbers || census.texts == 0) return Kind::number;
  if (census.numbers == 0) return Kind::category;
  if (std::ranges::all_of(column.words, [&](const Word& word) {
        return !std::isnan(word.value) || is_gap_among_numbers(column.text_of(word));
      })) {
    return Kind::number;
  }
  const Labels labels = labels_of(sheet, index);
  const Strays words(labels);
  if (2 * words.other_style >= words.distinct) return Kind::number;
  if (words.lettered >= fewest_varied_words) return Kind::category;
  const size_t numbers =
      labels.size() - static_cast<size_t>(std::ranges::count_if(labels, is_text));
  const size_t cells = std::max(words.rows, census.filled());
  const size_t texts = labels.size() > most_levels ? census.texts : words.rows;
  const bool has_codes = words.recurring_codes == words.distinct;
  // Labels such as 2, 3, 4 and 5more, or 1.2 and 1.2.3.
  const bool is_few_labels = (census.is_whole || !column.symbol.value_or("").empty() ||
                              (has_codes && words.misspelt == 0)) &&
                             numbers <= most_numeric_labels && 2 * numbers <= census.numbers + 2 &&
                             (texts > census.numbers || (texts >= 5 && 20 * texts >= cells));
  // Tickets such as 347082 and PC 17599.
  const bool is_many_codes = words.distinct >= fewest_varied_words && 10 * texts >= cells &&
                             (census.is_whole || texts > census.numbers || has_codes) &&
                             2 * words.misspelt < words.distinct;
  // Subjects such as 468 and 475A.
  const bool is_identifier = has_codes && census.is_whole && labels.size() >= fewest_varied_words &&
                             comes_in_runs(sheet, index, labels.size());
  const bool has_lone_number = census.numbers == 1 && texts > 2;
  return is_few_labels || is_many_codes || is_identifier || has_lone_number ? Kind::category
                                                                            : Kind::number;
}

bool are_codes(const Labels& labels) {
  const auto codes = std::ranges::count_if(labels, [](const Label& label) {
    return has_digit(label.text) && std::ranges::count(label.text, ' ') <= 1;
  });
  return 5 * codes > 4 * std::ssize(labels);
}

bool are_padded_codes(const Labels& labels) {
  std::set<size_t> decimals;
  size_t padded_length = 0;
  size_t rows = 0;
  for (const auto& [text, number, count, line] : labels) {
    if (std::isnan(number)) continue;
    decimals.insert(text.size() - std::min(text.size(), text.find_first_of(".,")));
    if (is_padded(text)) padded_length = std::max(padded_length, text.size());
    rows += count;
  }
  // Months and hours have two digits, and an instrument pads all its readings to one format.
  const bool is_one_format = decimals.size() == 1 && !decimals.contains(0);
  return padded_length > 2 && labels.size() <= most_levels && 2 * labels.size() <= rows &&
         (!is_one_format || labels.size() <= most_numeric_labels);
}

std::vector<std::string> twin_spellings(const Labels& labels) {
  std::map<double, const std::string*> first;
  for (const Label& label : labels) {
    // 3 and 3.0 are one label that two programs wrote.
    const bool is_bare = is_whole(label.number) && label.text == number_label(label.number);
    if (is_text(label) || is_bare) continue;
    const auto [other, is_new] = first.emplace(label.number, &label.text);
    if (!is_new) return {*other->second, label.text};
  }
  return {};
}

bool may_have_na_label(const Sheet& sheet, size_t index, const Labels& labels) {
  const SheetColumn& column = sheet.columns[index];
  const auto is_code = [](const Label& label) {
    return label.text.size() == 2 && std::ranges::all_of(label.text, is_capital);
  };
  const auto is_na = [&](const Word& word) {
    return word.rows > 0 && column.text_of(word) == "NA" && sheet.is_missing(column, word);
  };
  return labels.size() > 1 && std::ranges::all_of(labels, is_code) &&
         std::ranges::any_of(column.words, is_na);
}

void require_no_units(const Sheet& sheet, size_t index, const Labels& labels) {
  const SheetColumn& column = sheet.columns[index];
  // A few, such as "36 months" and "60 months", serve well as categories.
  const auto distinct = static_cast<size_t>(std::ranges::count_if(labels, is_text));
  if (distinct <= most_numeric_labels && (distinct < 4 || 2 * distinct <= column.census.texts))
    return;
  std::map<std::string_view, std::pair<size_t, const Label*>> units;  // With their first labels.
  for (const Label& label : labels) {
    if (!is_text(label) || !is_misspelt_number(label.text)) continue;
    auto& [count, example] = units.try_emplace(unit_of(label.text), 0, &label).first->second;
    if (2 * ++count <= distinct) continue;
    const Label& first = *example;
    refuse(
        sheet.path, first.line,
        "column {} holds numbers written like {}; write them plainly, with no unit and the file's "
        "decimal mark, or give --ignore or --categorical",
        in_quotes(column.name), in_quotes(first.text));
  }
}

std::vector<double> codes_for_no_reading(const Sheet& sheet, size_t column) {
  const Census& census = sheet.columns[column].census;
  std::map<double, size_t> ends;  // With their rows.
  for (const double end : {census.low, census.high}) {
    if (std::abs(end) >= 9 && census.low < census.high && looks_like_code(end)) ends[end] = 0;
  }
  Tally rest;
  const auto gap_to = [&](double end) {
    return std::max(rest.low - end, end - rest.high) / (rest.high - rest.low);
  };
  std::set<double> some;  // The first distinct ones of the rest.
  for (size_t row = 0; row < sheet.rows() && !ends.empty(); ++row) {
    const double value = sheet.value(row, column);
    if (std::isnan(value)) continue;
    if (const auto end = ends.find(value); end != ends.end()) {
      ++end->second;
    } else {
      rest.add(value);
      if (some.size() < fewest_varied_words) some.insert(value);
      // A gap can only shrink, so most columns are settled within a few rows.
      std::erase_if(ends, [&](const auto& code) {
        return gap_to(code.first) < (code.first > 0 ? far_gap : least_gap);
      });
    }
  }
  std::vector<double> codes;
  for (const auto& [end, rows] : ends) {
    const bool is_nines = number_label(std::abs(end)).starts_with("99");
    // The levels of a designed experiment, such as -1000, -100 and -10, lie far apart too.
    const bool recurs_among_many = rows > 1 && some.size() == fewest_varied_words;
    const double needed = end > 0 || !recurs_among_many ? far_gap : rest.low >= 0 ? least_gap : 1;
    if (some.size() > 1 && (is_nines || recurs_among_many) && gap_to(end) > needed)
      codes.push_back(end);
  }
  return codes;
}

}  // namespace mlpsweep::data
