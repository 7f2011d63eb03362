// A column of 1, 2, 3, ... may number the rows, or be the angle that an experiment varied. Only the
// target can tell them apart.
#include <algorithm>

#include "dates.hpp"
#include "infer.hpp"
#include "message.hpp"
#include "sample.hpp"

namespace mlpsweep::data {
namespace {

constexpr size_t fewest_counted_rows = 5;
constexpr size_t fewest_telling_rows = 25;  // With fewer, chance gives patterns and hides effects.
constexpr double least_significance = 2.5;  // In standard errors.

// Whether whole numbers never repeat, although they lie so close together that measurements would.
bool counts_rows_once(const Sheet& sheet, size_t column) {
  const Census& census = sheet.columns[column].census;
  const auto rows = static_cast<double>(sheet.rows());
  const double span = census.high - census.low + 1;
  const bool is_short = sheet.rows() < fewest_telling_rows;
  if (is_short ? column > 0 || census.low > 1 || span > 1.2 * rows : span > 2 * rows) return false;
  std::vector<bool> is_taken(static_cast<size_t>(span));
  for (size_t row = 0; row < sheet.rows(); ++row) {
    const auto place = static_cast<size_t>(sheet.value(row, column) - census.low);
    if (is_taken[place]) return false;
    is_taken[place] = true;
  }
  return true;
}

// Long numbers that hardly repeat and are not round, as serial numbers are.
bool holds_serials(const Sheet& sheet, size_t column, std::vector<double> values) {
  const Census& census = sheet.columns[column].census;
  const bool has_one_length =
      number_label(census.low + 0.5).size() == number_label(census.high + 0.5).size();
  const bool leads =
      column == 0 && census.low >= 1000 && (census.low >= 100'000 || share_in_order(values) > 0.66);
  if (sheet.rows() < fewest_telling_rows || !(leads || (has_one_length && census.low >= 1e7)))
    return false;
  const auto round =
      std::ranges::count_if(values, [](double value) { return is_whole(value / 10); });
  std::ranges::sort(values);
  const auto distinct = std::unique(values.begin(), values.end()) - values.begin();
  return 4 * distinct > 3 * std::ssize(values) && 4 * round < distinct;
}

// Whether a series shows a trend, a bend or a likeness of neighbours that chance would not.
bool has_pattern(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  std::vector<double> line(values.size());
  std::vector<double> bend(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    line[i] = static_cast<double>(i) - (count - 1) / 2;
    bend[i] = line[i] * line[i];
  }
  const double r = std::max({std::abs(correlation(line, values)),
                             std::abs(correlation(bend, values)), autocorrelation(values)});
  return r * r * (count - 2) > std::pow(least_significance, 2) * (1 - r * r);
}

// An input may also act only together with another, and then it changes the residuals' size.
bool follows(Series numbers, const Sample& sample, const std::vector<double>& residuals) {
  std::vector<double> rest = in_order_of(numbers, residuals);
  if (has_pattern(in_order_of(numbers, sample.target)) || has_pattern(rest)) return true;
  for (double& value : rest) value = std::abs(value);
  return sample.classes == 0 && has_pattern(rest);
}

bool is_sorted_by_target(Series numbers, const Sample& sample) {
  const std::vector<double> target = in_order_of(numbers, sample.target);
  if (sample.classes == 0) return share_in_order(target) == 1;
  const size_t runs = count_runs(target);
  return runs <= 2 * sample.classes && 2 * runs < target.size();
}

// Returns why the column is left out, or nothing.
std::string_view judge_row_numbers(const Sheet& sheet, size_t index, const Sample& sample,
                                   Column& column) {
  const std::vector<double> numbers = sheet.values(index, sample.rows);
  const bool counts = counts_rows_once(sheet, index);
  if (!counts && !holds_serials(sheet, index, numbers)) return {};
  const double in_order = share_in_order(numbers);
  // Numbers that mostly rise, but not always, were handed out as the rows came in.
  if (!counts && !sheet.has_header && in_order > 0.66 && in_order < 1) return "serial numbers";
  for (size_t other = 0; other < sheet.columns.size() && in_order == 1; ++other) {
    if (sheet.columns[other].holds_dates &&
        share_in_order(times_of(sheet, static_cast<std::int64_t>(other), sample.rows).values) == 1)
      return "it numbers rows that are in order of date";
  }
  const std::vector<double> residuals = sample.residuals(index);
  if (!follows(numbers, sample, residuals))
    return "it numbers the rows, and the target does not follow it";
  if (is_sorted_by_target(numbers, sample)) {
    const double by_chance =
        static_cast<double>(sample.inputs.size()) / static_cast<double>(numbers.size());
    if (index == 0 && variance(residuals) < (0.8 - by_chance) * variance(sample.target))
      return "it numbers rows that are sorted by the target";
    if (counts && sample.classes > 0) {
      refuse(sheet.path, 0,
             "column {0} counts the rows, and by itself gives their class; give --ignore {0} if it "
             "only numbers them, or --numeric {0} if it is an input",
             in_quotes(column.name));
    }
  }
  if (counts) column.note = "the target follows it; if it only numbers the rows, give --ignore";
  return {};
}

}  // namespace

void leave_out_row_numbers(const Sheet& sheet, const Requests& requests, Table& table) {
  constexpr size_t most_judged = 16;
  std::optional<Sample> sample;
  size_t judged = 0;
  auto inputs = std::ranges::count(table.columns, Role::input, &Column::role);
  for (size_t i = 0; i < table.columns.size() && inputs > 1 && judged < most_judged; ++i) {
    Column& column = table.columns[i];
    const Census& census = sheet.columns[i].census;
    const bool has_room = census.high - census.low + 1 >= static_cast<double>(sheet.rows());
    if (column.role != Role::input || column.kind != Kind::number || requests.columns[i].kind ||
        column.missing > 0 || !census.is_whole || census.low < 0 || !has_room ||
        sheet.rows() < fewest_counted_rows)
      continue;
    // This spares most tables the sample.
    if (i > 0 && census.low < 1e7 && !counts_rows_once(sheet, i)) continue;
    if (!sample) sample.emplace(sheet, table);
    ++judged;
    if (const std::string_view reason = judge_row_numbers(sheet, i, *sample, column);
        !reason.empty()) {
      column = {.name = column.name, .role = Role::left_out, .note = std::string(reason)};
      std::erase_if(sample->inputs, [&](const Sample::Input& input) { return input.column == i; });
      --inputs;
    }
  }
}

}  // namespace mlpsweep::data
