// Gives each row its group and its time, once it is known what makes rows depend on each other.

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "dates.hpp"
#include "infer.hpp"
#include "message.hpp"
#include "mlpsweep/base/digest.hpp"

namespace mlpsweep::data {
namespace {

constexpr double stretches_of_time = 20;

// Without its last piece: 310 of 310_4 or of 310b. Empty if it has one piece only.
std::string_view stem_of(std::string_view text) {
  if (text.size() > 1 && is_letter(text.back()) && is_digit(text[text.size() - 2]))
    return text.substr(0, text.size() - 1);
  const size_t mark = text.find_last_of("_-./:# ");
  if (mark != std::string_view::npos) return text.substr(0, mark);
  // M12R3 has no marks, but its last number and the letters before it are a piece.
  const size_t letter = text.find_last_not_of("0123456789");
  const size_t digit =
      letter == std::string_view::npos ? letter : text.find_last_of("0123456789", letter);
  return digit == std::string_view::npos ? std::string_view() : text.substr(0, digit + 1);
}

// Exact in a double, and never a whole number, so that no word gets the key of one.
double key_of(std::uint64_t hash) { return static_cast<double>(hash >> 12) + 0.5; }

// From 0, by first appearance. A row with no key is a group of its own.
std::vector<std::uint32_t> number_groups(const std::vector<double>& keys) {
  std::unordered_map<double, std::uint32_t> numbers;
  std::vector<std::uint32_t> groups;
  groups.reserve(keys.size());
  for (std::uint32_t count = 0; const double key : keys) {
    groups.push_back(std::isnan(key) ? count : numbers.try_emplace(key, count).first->second);
    count = std::max(count, groups.back() + 1);
  }
  return groups;
}

std::vector<std::uint32_t> rows_in_order_of(const std::vector<double>& keys) {
  std::vector<std::uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  if (!std::ranges::is_sorted(keys))
    std::ranges::stable_sort(order, {}, [&](std::uint32_t row) { return keys[row]; });
  return order;
}

// Gives `rows`, which are in order of time, places from 0 to 1 by rank. Equal times share one.
void spread_over_time(std::span<const std::uint32_t> rows, const std::vector<double>& times,
                      std::vector<double>& places) {
  for (size_t first = 0, end = 0; first < rows.size(); first = end) {
    while (end < rows.size() && times[rows[end]] == times[rows[first]]) ++end;
    for (size_t i = first; i < end; ++i)
      places[rows[i]] = static_cast<double>(first + end) / static_cast<double>(2 * rows.size());
  }
}

// A split in time needs each row's time for certain.
void require_clear_times(const Times& times, const std::string& path, const std::string& column) {
  const auto gap = std::ranges::find_if(times.values, [](double time) { return std::isnan(time); });
  if (gap != times.values.end()) {
    refuse(path, 0, "--split needs a date or a number in {}, and row {} has neither", column,
           gap - times.values.begin() + 1);
  }
  if (times.is_ambiguous) {
    refuse(path, 0, "the dates in {} may have the day or the month first; write them as 2024-01-31",
           column);
  }
}

void order_rows(const Sheet& sheet, const Requests& requests, Table& table) {
  Dependence& order = table.dependence;
  const auto dated = std::ranges::find(sheet.columns, true, &SheetColumn::holds_dates);
  if (requests.is_timed && !requests.is_recalled && order.column < 0 &&
      dated != sheet.columns.end())
    order.column = dated - sheet.columns.begin();
  const std::string name =
      order.column < 0
          ? "the file"
          : "column " + in_quotes(table.columns[static_cast<size_t>(order.column)].name);
  Times times = times_of(sheet, order.column, sheet.all_rows());
  if (requests.is_timed) require_clear_times(times, sheet.path, name);
  const bool heeds_classes = table.task == Task::classify && !requests.is_timed;
  std::vector<double> places =
      places_in_time(std::move(times.values), heeds_classes ? sheet.values(requests.targets.front())
                                                            : std::vector<double>());
  table.times.resize(places.size());
  const std::vector<std::uint32_t> ordered = rows_in_order_of(places);
  for (size_t i = 1; i < ordered.size(); ++i)
    table.times[ordered[i]] =
        table.times[ordered[i - 1]] + (places[ordered[i]] > places[ordered[i - 1]] ? 1 : 0);
  for (double& place : places) place = std::floor(place * stretches_of_time);
  if (table.groups.empty()) table.groups = number_groups(places);
  order.sentence = fmt::format(
      "Rows that are near each other in {} are alike. Splits test whole stretches of them, unless "
      "--group none.",
      name);
  if (requests.is_timed) order.sentence = fmt::format("Time follows the order of {}.", name);
}

// A column that groups the rows stays an input, unless it is plainly their identifier. Codes are:
// no tested row shares its code with training, and a model must not store them. So are numbers that
// were handed out class by class.
void withdraw_identifier(const Sheet& sheet, size_t index, Table& table) {
  Column& column = table.columns[index];
  if (column.role != Role::input ||
      std::ranges::count(table.columns, Role::input, &Column::role) < 2)
    return;
  const auto is_own = [&](const Leak& leak) { return leak.columns == std::vector{column.name}; };
  const bool gives_class = table.task == Task::classify && std::erase_if(table.leaks, is_own) > 0;
  if (gives_class || (column.kind == Kind::category && are_codes(labels_of(sheet, index))))
    column = {.name = column.name, .role = Role::group};
}

}  // namespace

std::vector<double> group_keys(const Sheet& sheet, size_t index, std::int64_t pieces,
                               std::span<const std::uint32_t> rows) {
  const SheetColumn& column = sheet.columns[index];
  std::vector<double> keys = sheet.values(index, rows);
  for (size_t i = 0; i < rows.size(); ++i) {
    std::string_view text = column.text_in(sheet.at(rows[i], index));
    if (pieces > 0) keys[i] = no_value;
    if (!std::isnan(keys[i]) || (column.is_read && pieces == 0) || sheet.is_missing(column, text))
      continue;
    for (std::int64_t cut = 0; cut < pieces && !text.empty(); ++cut) text = stem_of(text);
    // Short labels such as a and A may differ in case alone, and folding very many would be slow.
    const bool is_exact = text.size() <= 2 || column.words.size() > most_levels;
    if (!text.empty()) keys[i] = key_of(is_exact ? digest(text) : digest(folded(text)));
  }
  return keys;
}

std::vector<double> places_in_time(std::vector<double> times, std::span<const double> classes) {
  for (size_t row = 0; row < times.size(); ++row) {
    if (std::isnan(times[row])) times[row] = row > 0 ? times[row - 1] : -HUGE_VAL;
  }
  const std::vector<std::uint32_t> order = rows_in_order_of(times);
  std::vector<double> places(times.size());
  spread_over_time(order, times, places);
  if (classes.empty()) return places;
  std::vector<std::vector<std::uint32_t>> by_class(static_cast<size_t>(std::ranges::max(classes)) +
                                                   1);
  for (const std::uint32_t row : order) by_class[static_cast<size_t>(classes[row])].push_back(row);
  // In a file that is sorted by class, a stretch would take a whole class away from training.
  const auto is_bunched = [&](const std::vector<std::uint32_t>& rows) {
    return rows.size() >= 4 && 4 * by_class.size() * rows.size() >= times.size() &&
           places[rows[3 * rows.size() / 4]] - places[rows[rows.size() / 4]] < 0.27;
  };
  if (std::ranges::any_of(by_class, is_bunched)) {
    for (const std::vector<std::uint32_t>& rows : by_class) spread_over_time(rows, times, places);
  }
  return places;
}

void group_rows(Sheet& sheet, const Requests& requests, Table& table) {
  using enum Dependence::Cause;
  Dependence& dependence = table.dependence;
  const auto group_by = [&](size_t index, std::int64_t pieces) {
    table.groups = number_groups(group_keys(sheet, index, pieces, sheet.all_rows()));
  };
  const auto count_groups = [&] { return counted(std::ranges::max(table.groups) + 1LL, "group"); };
  if (dependence.cause == column || dependence.cause == stem) {
    const auto index = static_cast<size_t>(dependence.column);
    group_by(index, dependence.pieces);
    if (!requests.dependence) {
      dependence.sentence = fmt::format(
          "Rows with the same {}{} are alike. Splits keep each of the {} whole, unless --group "
          "none.",
          dependence.cause == stem ? "stem in " : "", in_quotes(table.columns[index].name),
          count_groups());
      if (dependence.cause == column && !requests.columns[index].kind)
        withdraw_identifier(sheet, index, table);
    }
  }
  if (const Column* group = table.find(Role::group)) {
    const auto index = static_cast<size_t>(group - table.columns.data());
    if (table.groups.empty()) group_by(index, 0);
    for (size_t row = 0; row < sheet.rows(); ++row) sheet.at(row, index) = table.groups[row];
    table.columns[index].note = count_groups();
    if (dependence.cause == nothing) dependence = {column, static_cast<std::int64_t>(index)};
  }
  if (dependence.cause == order) order_rows(sheet, requests, table);
}

}  // namespace mlpsweep::data
