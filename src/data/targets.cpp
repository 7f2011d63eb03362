#include "targets.hpp"

#include <algorithm>
#include <unordered_set>

#include "kinds.hpp"
#include "limits.hpp"
#include "message.hpp"
#include "mlpsweep/base/text.hpp"
#include "names.hpp"

namespace mlpsweep::data {
namespace {

constexpr size_t most_guessed_classes = 20;

// Words, or a few whole values that recur: twelve prices in twelve rows are no classes.
bool looks_like_classes(const Sheet& sheet, size_t column) {
  std::unordered_set<std::uint64_t> values;
  size_t filled = 0;
  for (size_t row = 0; row < sheet.rows(); ++row) {
    const double cell = sheet.at(row, column);
    if (std::isnan(cell) && !is_word(cell)) continue;
    ++filled;
    values.insert(bits_of(cell));
    if (values.size() > most_guessed_classes || (!is_word(cell) && !is_whole(cell))) return false;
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
    if (sheet.at(row, column) != sheet.at(row - 1, column) + 1) return false;
  }
  return sheet.rows() >= 10 && sheet.at(0, column) <= 1;
}

// Why the last column may not be the target; empty if there is no reason to doubt it.
std::string doubt_about(const Sheet& sheet, size_t last, const Census& census) {
  const std::string& name = sheet.columns[last].name;
  if (names_target(name) || folded(name) == "y") return {};
  if (last > 1 && counts_rows(sheet, last)) return "it is a row number";
  if (2 * (census.words + census.numbers) < sheet.rows()) return "most of its cells are empty";
  const bool is_text = census.words > census.numbers;
  const bool is_classes = looks_like_classes(sheet, last);
  for (size_t i = 0; i < last; ++i) {
    if (names_target(sheet.columns[i].name) && !sheet.columns[i].is_skipped) {
      return fmt::format("another is named {}", in_quotes(sheet.columns[i].name));
    }
  }
  const Census neighbour = sheet.census(last - 1);
  const bool is_alike = is_text == (neighbour.words > neighbour.numbers) &&
                        is_classes == looks_like_classes(sheet, last - 1);
  if (sheet.has_header) {
    const bool is_in_series = without_digits(name) == without_digits(sheet.columns[last - 1].name);
    return is_in_series && is_alike ? "it looks like its neighbours" : "";
  }
  if (is_classes || is_text) return {};
  if (is_alike && have_like_ranges(census, neighbour)) return "it looks like its neighbours";
  for (size_t i = 0; i < std::min<size_t>(2, last); ++i) {
    if (looks_like_classes(sheet, i)) return fmt::format("column {} looks like classes", i + 1);
  }
  return {};
}

void require_clear_default(const Sheet& sheet, size_t last, const Census& census) {
  const std::string doubt = doubt_about(sheet, last, census);
  if (doubt.empty()) return;
  refuse(sheet.path, 0,
         "which column is to be predicted? The last is {}, but {}; name one with --target",
         in_quotes(sheet.columns[last].name), doubt);
}

void settle_classes(Sheet& sheet, size_t index, bool keep_case, Column& column) {
  Categories classes = make_categories(sheet, index, keep_case);
  std::vector<size_t> sizes(classes.count);
  size_t filled = 0;
  for (const double place : sheet.column(index)) {
    if (std::isnan(place)) continue;
    ++sizes[static_cast<size_t>(place)];
    ++filled;
  }
  const bool has_few_rows_each = (classes.count > 4 && 3 * classes.count > 2 * filled) ||
                                 (classes.count > 100 && 3 * classes.count > filled);
  if (classes.count > most_classes || classes.labels.empty() || has_few_rows_each) {
    refuse(sheet.path, 0,
           "the target, column {}, has {} different values in {}: too many for classes; name "
           "another with --target",
           in_quotes(column.name), with_commas(static_cast<long long>(classes.count)),
           counted(static_cast<long long>(filled), "row"));
  }
  if (classes.count == 1) {
    refuse(sheet.path, 0,
           "the target, column {}, has one class only, {}, so there is nothing to learn; name "
           "another with --target",
           in_quotes(column.name), in_quotes(classes.labels.front()));
  }
  if (!classes.doubt.empty()) refuse(sheet.path, 0, "{}", classes.doubt);
  column.kind = Kind::category;
  column.levels = std::move(classes.labels);
  column.note = classes.note;
  if (const auto lone = std::ranges::count(sizes, 1); lone > 0) {
    column.note += fmt::format("{}{} {} one row only", column.note.empty() ? "" : "; ", lone,
                               lone == 1 ? "class has" : "classes have");
  }
}

Task settle_target(Sheet& sheet, size_t index, const Requests& requests, Column& column) {
  const Census census = sheet.census(index);
  if (census.numbers + census.words == 0) {
    refuse(sheet.path, 0, "the target, column {}, has no values; name another with --target",
           in_quotes(column.name));
  }
  const std::optional<Kind> asked = requests.columns[index].kind;
  std::optional<Task> task = requests.task;
  if (asked && !task) task = asked == Kind::category ? Task::classify : Task::regress;
  const bool is_text = asked.value_or(guess_kind(sheet, index, census)) == Kind::category;
  if (requests.targets.size() > 1 &&
      task.value_or(is_text ? Task::classify : Task::regress) == Task::classify) {
    refuse(sheet.path, 0, "column {} holds classes, and several targets must all be numbers",
           in_quotes(column.name));
  }
  if (is_text && !asked && task != Task::classify) require_no_units(sheet, index, census);
  if (!is_text || task == Task::regress) make_numbers(sheet, index);
  if (requests.is_target_guessed) require_clear_default(sheet, index, census);
  if (const auto code = missing_code(sheet, index, census); code && !asked && !is_text) {
    refuse(sheet.path, 0,
           "the target, column {0}, holds {1}, far from all its other values; give --missing {1} "
           "if that means no value, or else --numeric or --categorical",
           in_quotes(column.name), *code);
  }
  const bool is_classes =
      is_text || (requests.targets.size() == 1 && looks_like_classes(sheet, index));
  if (task.value_or(is_classes ? Task::classify : Task::regress) == Task::regress) {
    return Task::regress;
  }
  const bool keep_case = asked || sheet.columns[index].declared == Declared::labels;
  settle_classes(sheet, index, keep_case, column);
  if (!task && !is_text && column.levels.size() > 2) {
    column.note += column.note.empty() ? "" : "; ";
    column.note += "for a quantity, give --task regress";
  }
  return Task::classify;
}

}  // namespace

void settle_targets(Sheet& sheet, const Requests& requests, Table& table) {
  for (const size_t index : requests.targets) {
    table.columns[index].role = Role::target;
    table.task = settle_target(sheet, index, requests, table.columns[index]);
  }
  const size_t rows = sheet.rows();
  sheet.drop_rows_without(requests.targets);
  table.dropped_rows = rows - sheet.rows();
  if (sheet.rows() == 0) refuse(sheet.path, 0, "no row has all of its targets");
  for (const size_t index : requests.targets) {
    if (const Census census = sheet.census(index); census.low == census.high) {
      refuse(sheet.path, 0,
             "the target, column {}, is {} in every row, so there is nothing to learn; name "
             "another with --target",
             in_quotes(table.columns[index].name), census.low);
    }
  }
}

}  // namespace mlpsweep::data
