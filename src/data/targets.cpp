#include <algorithm>
#include <map>
#include <unordered_set>

#include "infer.hpp"
#include "kinds.hpp"
#include "message.hpp"

namespace mlpsweep::data {
namespace {

constexpr size_t most_guessed_classes = 20;
constexpr size_t fewest_grades = 7;  // Fewer classes often lie in order by chance.
constexpr size_t least_rows_in_a_class = 3;
constexpr double least_graded_share = 0.6;
constexpr size_t most_graded_rows = 4000;
constexpr size_t most_graded_inputs = 32;
constexpr std::string_view nothing_to_learn =
    ", so there is nothing to learn; name another with --target";

// Words, or a few whole values that recur: twelve prices in twelve rows are no classes.
bool looks_like_classes(const Sheet& sheet, size_t column) {
  const SheetColumn& cells = sheet.columns[column];
  std::unordered_set<std::uint64_t> values;
  size_t filled = 0;
  for (size_t row = 0; row < sheet.rows(); ++row) {
    const double number = sheet.value(row, column);
    const Word* word = cells.word_in(sheet.at(row, column));
    if (std::isnan(number) && (word == nullptr || cells.is_read || sheet.is_missing(cells, *word)))
      continue;
    ++filled;
    values.insert(std::isnan(number) ? word->hash : bits_of(number));
    if (values.size() > most_guessed_classes || !(std::isnan(number) || is_whole(number)))
      return false;
  }
  return values.size() > 1 && (values.size() == 2 || 3 * values.size() <= 2 * filled);
}

std::string without_digits(std::string name) {
  std::erase_if(name, [](char c) { return is_digit(c) || c == '.'; });
  return name;
}

bool names_target(const std::string& name) {
  const std::string word = folded(name);
  return word == "target" || word == "label" || word == "class" || word == "outcome";
}

bool have_like_ranges(const Census& a, const Census& b) {
  const double overlap = std::min(a.high, b.high) - std::max(a.low, b.low);
  return a.is_whole == b.is_whole &&
         overlap > 0.6 * (std::max(a.high, b.high) - std::min(a.low, b.low));
}

bool counts_rows(const Sheet& sheet, size_t column) {
  for (size_t row = 1; row < sheet.rows(); ++row) {
    if (sheet.value(row, column) != sheet.value(row - 1, column) + 1) return false;
  }
  return sheet.rows() >= 10 && sheet.value(0, column) <= 1;
}

// Why the last column may not be the target; empty if there is no reason to doubt it.
std::string doubt_about(const Sheet& sheet, size_t last) {
  const Census& census = sheet.columns[last].census;
  const std::string& name = sheet.columns[last].name;
  if (names_target(name) || folded(name) == "y") return {};
  if (last > 1 && counts_rows(sheet, last)) return "it is a row number";
  if (2 * census.filled() < sheet.rows()) return "most of its cells are empty";
  const bool has_words = census.texts > census.numbers;
  const bool is_classes = looks_like_classes(sheet, last);
  for (size_t i = 0; i < last; ++i) {
    if (names_target(sheet.columns[i].name) && !sheet.columns[i].is_ignored) {
      return fmt::format("another is named {}", in_quotes(sheet.columns[i].name));
    }
  }
  if (last == 0) return {};
  const Census& neighbour = sheet.columns[last - 1].census;
  const bool is_alike = has_words == (neighbour.texts > neighbour.numbers) &&
                        is_classes == looks_like_classes(sheet, last - 1);
  if (sheet.has_header) {
    const bool is_in_series = without_digits(name) == without_digits(sheet.columns[last - 1].name);
    return is_in_series && is_alike ? "it looks like its neighbours" : "";
  }
  if (is_classes || has_words) return {};
  if (is_alike && have_like_ranges(census, neighbour)) return "it looks like its neighbours";
  for (size_t i = 0; i < std::min<size_t>(2, last); ++i) {
    if (looks_like_classes(sheet, i)) return fmt::format("column {} looks like classes", i + 1);
  }
  return {};
}

[[noreturn]] void refuse_target(const Sheet& sheet, size_t index, std::string_view fault) {
  refuse(sheet.path, 0, "the target, column {}, {}", in_quotes(sheet.columns[index].name), fault);
}

void require_clear_default(const Sheet& sheet, size_t last) {
  const std::string doubt = doubt_about(sheet, last);
  if (doubt.empty()) return;
  refuse(sheet.path, 0,
         "which column is to be predicted? The last is {}, but {}; name one with --target",
         in_quotes(sheet.columns[last].name), doubt);
}

void require_few_classes(const Sheet& sheet, size_t index, size_t classes) {
  const size_t filled = sheet.columns[index].census.filled();
  if (classes > most_classes || (classes > 4 && 3 * classes > 2 * filled) ||
      (classes > 100 && 3 * classes > filled)) {
    refuse_target(sheet, index,
                  fmt::format("has {}{} in {}: too many for classes; name another with --target",
                              classes > most_levels ? "over " : "",
                              count_of(std::min(classes, most_levels), "different value"),
                              count_of(filled, "row")));
  }
}

// Whether whole numbers that could be classes are a score or a count. Then the inputs' means move
// steadily from one value to the next, so that straight lines explain most of what the means do.
// For k classes in no order they explain about 1 / (k - 1) of it. With only a row or two for each
// value that cannot be measured, but nor could such classes be learnt.
bool is_graded(const Sheet& sheet, size_t target, const Requests& requests) {
  std::map<double, std::vector<std::uint32_t>> grades;
  for (size_t row = 0; row < sheet.rows(); row += 1 + sheet.rows() / most_graded_rows) {
    if (const double grade = sheet.value(row, target); !std::isnan(grade))
      grades[grade].push_back(static_cast<std::uint32_t>(row));
  }
  if (grades.size() < fewest_grades) return false;
  if (sheet.columns[target].census.filled() < least_rows_in_a_class * grades.size()) return true;
  double by_line = 0;  // These add up shares of the inputs' variances.
  double by_means = 0;
  double by_chance = 0;
  for (size_t i = 0; i < sheet.columns.size(); i += 1 + sheet.columns.size() / most_graded_inputs) {
    if (requests.columns[i].role) continue;
    std::vector<double> targets;
    std::vector<double> values;
    Tally all;
    double within = 0;
    for (const auto& [grade, rows] : grades) {
      Tally own;
      for (const double value : sheet.values(i, rows)) {
        targets.push_back(grade);
        own.add(values.emplace_back(value));
        all.add(value);
      }
      within += own.deviations();
    }
    // This passes over constants, and numbers that were handed out class by class.
    if (!(within > 0.05 * all.deviations()) || all.low >= all.high) continue;
    by_line += std::pow(correlation(targets, values), 2);
    by_means += 1 - within / all.deviations();
    by_chance += static_cast<double>(grades.size() - 1) / all.count;
  }
  return by_means > 2 * by_chance && by_line > least_graded_share * by_means;
}

void add_note(Column& column, std::string_view note) {
  column.note += fmt::format("{}{}", column.note.empty() ? "" : "; ", note);
}

void settle_classes(Sheet& sheet, size_t index, ColumnRequest request, bool lists_missing,
                    Column& column) {
  Labels labels = labels_of(sheet, index);
  if (labels.size() > most_levels) require_few_classes(sheet, index, labels.size());
  if (!request.match && !lists_missing && may_have_na_label(sheet, index, labels)) {
    if (!request.kind) {
      refuse_target(sheet, index,
                    fmt::format("holds NA beside {} and {}; give --categorical {} if NA is a "
                                "class, or --missing NA if it means no value",
                                labels[0].text, labels[1].text, in_quotes(column.name)));
    }
    request.has_na_label = true;
  }
  read_as_labels(sheet, index, std::move(labels), request, column);
  require_few_classes(sheet, index, column.levels.size());
  if (column.levels.size() == 1)
    refuse_target(
        sheet, index,
        fmt::format("has one class only, {}{}", in_quotes(column.levels[0]), nothing_to_learn));
  std::vector<size_t> sizes(column.levels.size());
  for (size_t row = 0; row < sheet.rows(); ++row) {
    if (const double level = sheet.value(row, index); level >= 0)
      ++sizes[static_cast<size_t>(level)];
  }
  if (const auto lone = std::ranges::count(sizes, 1); lone > 0)
    add_note(column,
             fmt::format("{} {} one row only", lone, lone == 1 ? "class has" : "classes have"));
}

// Whether a target of numbers is written as codes are. Asks where they may as well be a quantity.
bool holds_codes(const Sheet& sheet, size_t index, std::optional<Task> task) {
  if (sheet.columns[index].words.size() > most_classes || sheet.columns[index].words.empty())
    return false;
  const Labels labels = labels_of(sheet, index);
  const bool are_few = labels.size() <= most_guessed_classes;
  const bool is_padded = are_padded_codes(labels);
  const std::vector<std::string> twins = twin_spellings(labels);
  const bool has_twins = !twins.empty() && !sheet.columns[index].census.is_whole &&
                         (task || (are_few && 3 * labels.size() <= sheet.rows()));
  if (!is_padded && !has_twins) return false;
  if (task || (is_padded && are_few)) return true;
  refuse_target(
      sheet, index,
      fmt::format("holds numbers that may be codes ({}); give --task classify or --task regress",
                  is_padded ? "some have leading zeros"
                            : fmt::format("both {} and {}", twins[0], twins[1])));
}

void require_no_code(const Sheet& sheet, size_t index) {
  const std::vector<double> codes = codes_for_no_reading(sheet, index);
  if (codes.empty()) return;
  refuse_target(sheet, index,
                fmt::format("holds {0}, far from all its other values; give --missing {0} if that "
                            "means no value, or else --numeric or --categorical",
                            codes.front()));
}

Task settle_target(Sheet& sheet, size_t index, const Requests& requests, Table& table) {
  Column& column = table.columns[index];
  const ColumnRequest& request = requests.columns[index];
  if (sheet.columns[index].census.filled() == 0)
    refuse_target(sheet, index, "has no values; name another with --target");
  std::optional<Task> task = requests.task;
  if (request.kind && !task) task = request.kind == Kind::category ? Task::classify : Task::regress;
  const bool is_guessed = !request.kind && !requests.is_recalled;
  const bool is_alone = requests.targets.size() == 1;
  const bool has_words =
      (request.kind ? *request.kind : guess_kind(sheet, index)) == Kind::category;
  if (!is_alone && task.value_or(has_words ? Task::classify : Task::regress) == Task::classify) {
    refuse(sheet.path, 0, "column {} holds classes, and several targets must all be numbers",
           in_quotes(column.name));
  }
  if (has_words && is_guessed && task != Task::classify)
    require_no_units(sheet, index, labels_of(sheet, index));
  // Other classes, such as 1, 2 and 3, are read as numbers first.
  const bool has_labels =
      task != Task::regress &&
      (has_words || (is_guessed && is_alone && holds_codes(sheet, index, task)));
  if (!has_labels) read_as_numbers(sheet, index, column);
  if (requests.is_target_guessed && !requests.is_recalled) require_clear_default(sheet, index);
  if (is_guessed && !has_labels) require_no_code(sheet, index);
  if (task == Task::regress) return Task::regress;
  if (!task && !has_labels) {
    if (!is_alone || !looks_like_classes(sheet, index)) return Task::regress;
    if (is_guessed && is_graded(sheet, index, requests)) {
      column.note = "it behaves like a score or a count; for classes, give --task classify";
      return Task::regress;
    }
  }
  settle_classes(sheet, index, request, !table.missing_cells.empty(), column);
  if (!task && !has_words && column.levels.size() > 2)
    add_note(column, "for a quantity, give --task regress");
  return Task::classify;
}

}  // namespace

void settle_targets(Sheet& sheet, const Requests& requests, Table& table) {
  for (const size_t index : requests.targets) {
    table.columns[index].role = Role::target;
    table.task = settle_target(sheet, index, requests, table);
  }
  table.dropped_rows = sheet.drop_rows_without(requests.targets);
  if (sheet.rows() == 0) refuse(sheet.path, 0, "no row has all of its targets");
  if (table.dropped_rows > 0) sheet.take_census();
  for (const size_t index : requests.targets) {
    const Census& census = sheet.columns[index].census;
    if (table.task == Task::regress && census.low == census.high)
      refuse_target(sheet, index,
                    fmt::format("is {} in every row{}", census.low, nothing_to_learn));
  }
}

}  // namespace mlpsweep::data
