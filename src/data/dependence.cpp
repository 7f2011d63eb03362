// Whether rows depend on each other cannot be read from a column's name, but it can be measured.
// Each way of grouping them is tried on a sample; docs/data.md gives the method.
#include <algorithm>
#include <unordered_map>

#include "dates.hpp"
#include "infer.hpp"
#include "neighbours.hpp"

namespace mlpsweep::data {
namespace {

constexpr size_t fewest_measured_rows = 30;
constexpr size_t fewest_groups = 8;
constexpr double largest_group_share = 1.0 / 6;
constexpr size_t most_tried_columns = 16;  // Of labels, and as many of numbers.
constexpr std::int64_t most_cut_pieces = 3;
constexpr double time_reach = 1.0 / 16;
// A grouping is preferred to an earlier one only if it hides this much more error.
constexpr double clear_margin = 1.5;

// How a sample's rows fall into groups.
struct GroupShape {
  GroupShape(Series keys, Series target) {
    for (size_t i = 0; i < keys.size(); ++i) {
      if (std::isnan(keys[i])) continue;
      Group& group = groups.try_emplace(keys[i], Group{0, target[i]}).first->second;
      largest = std::max(largest, ++group.rows);
      fixes_target = fixes_target && group.target == target[i];
    }
    is_measurable =
        groups.size() >= fewest_groups &&
        static_cast<double>(largest) <= largest_group_share * static_cast<double>(keys.size());
  }

  std::vector<double> sorted_keys() const {
    std::vector<double> keys;
    keys.reserve(groups.size());
    for (const auto& [key, group] : groups) keys.push_back(key);
    std::ranges::sort(keys);
    return keys;
  }

  struct Group {
    size_t rows = 0;
    double target = 0;  // Of its first row.
  };
  std::unordered_map<double, Group> groups;
  size_t largest = 0;
  bool fixes_target = true;  // Each group has one value of the target.
  bool is_measurable = false;
};

// Whether an input's values, taken in some order, rise or fall throughout or come in runs.
bool is_sorted_input(const Sample::Input& input, Series ordered) {
  return input.levels == 0 ? share_in_order(ordered) > 0.99
                           : count_runs(ordered) <= input.levels + 1;
}

class DependenceFinder {
 public:
  DependenceFinder(const Sheet& sheet, const Table& table)
      : sheet_(sheet),
        table_(table),
        sample_(sheet, table),
        neighbours_(sample_),
        tried_(shuffled_places(sample_.rows.size())) {}

  // The order decides near ties: a column of labels is the easiest for a user to check.
  Dependence find() {
    try_columns(true);
    try_columns(false);
    try_orders();
    return found_;
  }

 private:
  void try_columns(bool wants_labels) {
    size_t tried = 0;
    for (size_t step = 0; step < sheet_.columns.size() && tried < most_tried_columns; ++step) {
      // An identifier usually stands near either end, so every fourth column is from the back.
      const size_t column = step % 4 == 3 ? sheet_.columns.size() - 1 - step / 4 : step - step / 4;
      if (!may_group(column, wants_labels)) continue;
      bool is_tried = try_groups(column, 0, wants_labels);
      const bool has_stems = wants_labels && are_codes(labels_of(sheet_, column));
      for (std::int64_t pieces = 1; has_stems && pieces <= most_cut_pieces; ++pieces)
        is_tried |= try_groups(column, pieces, true);
      tried += is_tried ? 1 : 0;
    }
  }

  void try_orders() {
    bool is_file_dated = false;
    for (size_t column = 0, tried = 0; column < sheet_.columns.size() && tried < 3; ++column) {
      if (!sheet_.columns[column].holds_dates) continue;
      ++tried;
      const std::vector<double> times =
          times_of(sheet_, static_cast<std::int64_t>(column), sample_.rows).values;
      is_file_dated |= share_in_order(times) == 1;
      try_time(times, static_cast<std::int64_t>(column));
    }
    // Neighbours in a file that is sorted by its target are alike for that reason alone.
    if (!is_file_dated && (sample_.classes > 0 || share_in_order(sample_.target) < 0.95))
      try_time({sample_.rows.begin(), sample_.rows.end()}, -1);
  }

  bool may_group(size_t index, bool wants_labels) const {
    const SheetColumn& cells = sheet_.columns[index];
    const Column& column = table_.columns[index];
    if ((column.role != Role::input && column.role != Role::left_out) || cells.holds_dates)
      return false;
    if (column.kind == Kind::category) return wants_labels && column.levels.size() >= fewest_groups;
    if (!cells.is_read && cells.census.texts > 0)
      return wants_labels && calendar_of(labels_of(sheet_, index)) == Calendar::none;
    return !wants_labels && cells.census.is_whole &&
           cells.census.high - cells.census.low + 1 >= fewest_groups;
  }

  void propose(const Dependence& dependence, double error) {
    if (found_.cause != Dependence::Cause::nothing && error <= clear_margin * error_) return;
    found_ = dependence;
    error_ = error;
  }

  // Returns whether the groups were worth measuring.
  bool try_groups(size_t column, std::int64_t pieces, bool are_labels) {
    Grouping grouping{group_keys(sheet_, column, pieces, sample_.rows), 0, {column}};
    const GroupShape shape(grouping.keys, sample_.target);
    // A column that names the classes, or a few kinds of each, holds no replicates.
    if (!shape.is_measurable || (shape.fixes_target && shape.groups.size() < 3 * sample_.classes))
      return false;
    std::vector<std::uint32_t> rows = tried_;
    std::erase_if(rows, [&](std::uint32_t row) {
      return std::isnan(grouping.keys[row]) || shape.groups.at(grouping.keys[row]).rows == 1;
    });
    // A tenth of the table's rows must share a group. A sample has fewer such, in proportion.
    if (rows.size() < fewest_measured_rows ||
        10 * rows.size() * sheet_.rows() < tried_.size() * tried_.size())
      return false;
    const bool is_sure = 5 * rows.size() >= 4 * tried_.size() &&
                         identifies_subjects(column, grouping.keys, shape, are_labels);
    if (!are_labels) grouping.quantities = shape.sorted_keys();
    const NeighbourErrors errors = neighbours_.measure(grouping, rows, is_sure);
    if (is_sure || errors.shows_dependence)
      propose({pieces > 0 ? Dependence::Cause::stem : Dependence::Cause::column,
               static_cast<std::int64_t>(column), pieces},
              errors.outside);
    return true;
  }

  // If each label has one target, a net can look the target up even where the rows are not alike.
  // That is right for a few products, which recur in new rows, and wrong for patients, who do not.
  // Patients' labels show two of three signs: they are codes, come in runs, and have few rows each.
  bool identifies_subjects(size_t column, Series keys, const GroupShape& shape,
                           bool are_labels) const {
    const size_t groups = shape.groups.size();
    if (!shape.fixes_target || groups < 20) return false;
    std::vector<double> filled(keys.begin(), keys.end());
    std::erase_if(filled, [](double key) { return std::isnan(key); });
    const bool is_code = !are_labels || are_codes(labels_of(sheet_, column));
    const bool is_in_runs = count_runs(filled) == groups;
    const bool has_few_rows = (is_in_runs ? keys.size() : sheet_.rows()) <= 8 * groups;
    if (int{is_code} + int{is_in_runs} + int{has_few_rows} < 2) return false;
    // If nearly all rows have one class, groups have one target by chance.
    size_t changes = 0;
    for (size_t i = 1; i < tried_.size(); ++i)
      changes += sample_.target[tried_[i]] != sample_.target[tried_[i - 1]] ? 1 : 0;
    if (changes * (keys.size() - groups) < 15 * keys.size()) return false;
    // Numbers are a quantity, not identifiers, if the target changes slowly with them.
    std::vector<double> targets = shape.sorted_keys();
    for (double& key : targets) key = shape.groups.at(key).target;
    return are_labels || autocorrelation(targets) < 0.4;
  }

  void try_time(const std::vector<double>& times, std::int64_t column) {
    if (10 * count_missing(times) > std::ssize(times) ||
        !GroupShape(times, sample_.target).is_measurable)
      return;
    Grouping grouping{
        places_in_time(times,
                       std::span(sample_.target).first(sample_.classes > 0 ? times.size() : 0)),
        time_reach};
    // A file that is sorted by an input has neighbours that are alike in it, with no dependence.
    for (const Sample::Input& input : sample_.inputs) {
      if (is_sorted_input(input, column < 0 ? input.values : in_order_of(times, input.values)))
        grouping.withheld.push_back(input.column);
    }
    const bool is_sure = column >= 0 && errors_persist(times);
    const NeighbourErrors errors = neighbours_.measure(grouping, tried_, is_sure);
    if (is_sure || errors.shows_dependence)
      propose({Dependence::Cause::order, column}, errors.outside);
  }

  // With real dates a plainer sign is enough: what the inputs leave unexplained lasts for a while.
  // Dates that the file does not follow may be birthdays, so they must show more of it.
  bool errors_persist(const std::vector<double>& times) const {
    const bool is_in_order = share_in_order(times) > 0.9;
    const std::vector<double> residuals = sample_.residuals();
    const double r = std::max(autocorrelation(in_order_of(times, residuals)),
                              is_in_order ? autocorrelation(residuals) : 0);
    return r > (is_in_order ? 0.2 : 0.5) && r * r * static_cast<double>(times.size()) > 12;
  }

  const Sheet& sheet_;
  const Table& table_;
  const Sample sample_;
  const Neighbours neighbours_;
  const std::vector<std::uint32_t> tried_;  // The sample's rows, shuffled.
  Dependence found_;
  double error_ = 0;
};

}  // namespace

Dependence measure_dependence(const Sheet& sheet, const Table& table) {
  return sheet.rows() < fewest_measured_rows ? Dependence{} : DependenceFinder(sheet, table).find();
}

}  // namespace mlpsweep::data
