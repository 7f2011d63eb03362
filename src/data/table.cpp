#include "mlpsweep/data/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "message.hpp"

namespace mlpsweep {
namespace {

using data::count_of;
using data::printable;

constexpr size_t most_single_columns = 24;  // Wider tables have ranges of like columns collapsed.
constexpr size_t most_lines = 40;
constexpr size_t most_labels = 12;

// Columns `first` to `last` of a table, which one line describes.
struct ColumnRange {
  size_t first = 0;
  size_t last = 0;
  std::int64_t missing = 0;
};

std::vector<ColumnRange> find_ranges(const std::vector<Column>& columns) {
  const auto alike = [](const Column& a, const Column& b) {
    return a.role == b.role && a.role != Role::left_out && a.kind == b.kind &&
           a.levels.size() == b.levels.size() && a.note == b.note;
  };
  std::vector<ColumnRange> ranges;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (i == 0 || columns.size() <= most_single_columns || !alike(columns[i - 1], columns[i])) {
      ranges.push_back({.first = i});
    }
    ranges.back().last = i;
    ranges.back().missing += columns[i].missing;
  }
  return ranges;
}

std::string meaning(const Column& column) {
  if (column.role == Role::left_out) return "left out";
  if (column.role == Role::group) return "group";
  if (column.role == Role::part) return "names each row's part";
  const std::string_view role = name_of(column.role);
  if (column.kind == Kind::number) return fmt::format("{}, number", role);
  if (column.role == Role::input && column.levels.size() == 1) return "input, ticked or blank";
  if (column.role == Role::input) return fmt::format("input, {} categories", column.levels.size());
  std::vector<std::string> labels;
  for (size_t i = 0; i < std::min(most_labels, column.levels.size()); ++i) {
    labels.push_back(printable(column.levels[i]));
  }
  if (labels.size() < column.levels.size()) labels.emplace_back("...");
  return fmt::format("target, {} classes: {}", column.levels.size(), fmt::join(labels, ", "));
}

std::string headline(const Table& table) {
  std::string text = fmt::format(
      "{}, {}, {}", count_of(table.rows, "row"), count_of(table.inputs(), "input"),
      table.task == Task::classify
          ? fmt::format("{} classes", with_commas(static_cast<long long>(table.outputs())))
          : "regression on " + count_of(table.outputs(), "target"));
  if (table.dropped_rows > 0) {
    text += fmt::format("; dropped {} with no target (blank, NA or the like)",
                        count_of(table.dropped_rows, "row"));
  }
  if (!table.note.empty()) text += "; " + table.note;
  return text + '\n';
}

// Cuts a long list down to its first ranges, the targets, the group and the part. Returns lines
// about the rest: columns that have a note are named under it, and the others are counted.
std::string shorten(const Table& table, std::vector<ColumnRange>& ranges) {
  if (ranges.size() <= most_lines) return {};
  long long inputs = 0;
  std::map<std::string, std::vector<std::string>> noted;
  std::vector<ColumnRange> kept;
  for (const ColumnRange& range : ranges) {
    const Column& column = table.columns[range.first];
    if (kept.size() < most_lines / 2 ||
        (column.role != Role::input && column.role != Role::left_out)) {
      kept.push_back(range);
      continue;
    }
    for (size_t i = range.first; i <= range.last; ++i) {
      inputs += column.note.empty() ? 1 : 0;
      if (!column.note.empty())
        noted[fmt::format("{} ({})", meaning(column), column.note)].push_back(
            printable(table.columns[i].name));
    }
  }
  ranges = kept;
  std::string text =
      inputs > 0 ? fmt::format("  not shown: {}\n", counted(inputs, "input column")) : "";
  for (const auto& [note, names] : noted)
    text += fmt::format("  also {}: {}\n", note, fmt::join(names, ", "));
  return text;
}

}  // namespace

std::vector<std::uint32_t> group_numbers(const Table& table) {
  if (!table.groups.empty()) return table.groups;
  std::vector<std::uint32_t> numbers(table.rows);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

std::string describe(const Table& table) {
  std::vector<ColumnRange> ranges = find_ranges(table.columns);
  const std::string rest = shorten(table, ranges);
  std::vector<std::string> numbers;
  std::vector<std::string> titles;
  size_t number_width = 0;
  size_t title_width = 0;
  for (const auto& [first, last, missing] : ranges) {
    numbers.push_back(fmt::to_string(first + 1));
    titles.push_back(table.has_header ? printable(table.columns[first].name) : "");
    if (last > first) {
      numbers.back() += fmt::format("..{}", last + 1);
      if (table.has_header) titles.back() += " .. " + printable(table.columns[last].name);
    }
    if (table.has_header) titles.back() += "  ";
    number_width = std::max(number_width, numbers.back().size());
    title_width = std::max(title_width, titles.back().size());
  }
  std::string text = headline(table);
  for (size_t i = 0; i < ranges.size(); ++i) {
    const Column& column = table.columns[ranges[i].first];
    text += fmt::format("  {:>{}}  {:<{}}{}", numbers[i], number_width, titles[i], title_width,
                        meaning(column));
    if (ranges[i].missing > 0 && column.role == Role::input && column.levels.size() != 1) {
      text += fmt::format(", {} missing", with_commas(ranges[i].missing));
    }
    text += column.note.empty() ? "\n" : fmt::format(" ({})\n", column.note);
  }
  text += rest;
  if (!table.dependence.sentence.empty()) text += table.dependence.sentence + '\n';
  for (const Leak& leak : table.leaks) text += leak.sentence + '\n';
  return text;
}

}  // namespace mlpsweep
