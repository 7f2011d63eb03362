// Whether rows depend on each other cannot be read from a column's name, but it can be measured.
// Each way of grouping them is tried on a sample; docs/data.md gives the method.
#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "dates.hpp"
#include "infer.hpp"
#include "neighbours.hpp"

namespace mlpsweep::data {
namespace {

using On = Dependence::On;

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
  GroupShape(const std::vector<double>& keys, const std::vector<double>& target) {
    struct Group {
      size_t rows = 0;
      double target = 0;
    };
    std::unordered_map<double, Group> all;
    for (size_t i = 0; i < keys.size(); ++i) {
      if (std::isnan(keys[i])) continue;
      Group& group = all.try_emplace(keys[i], Group{0, target[i]}).first->second;
      largest = std::max(largest, ++group.rows);
      fixes_target = fixes_target && group.target == target[i];
      runs += i == 0 || keys[i] != keys[i - 1] ? 1 : 0;
    }
    groups = all.size();
    for (size_t i = 0; i < keys.size(); ++i)
      is_shared.push_back(!std::isnan(keys[i]) && all[keys[i]].rows > 1);
  }

  size_t groups = 0;
  size_t largest = 0;
  size_t runs = 0;
  bool fixes_target = true;
  std::vector<bool> is_shared;  // Whether the row has another in its group.
};

// Whether a column's values, taken in some order, rise or fall throughout or come in runs.
bool is_sorted_input(const Sample::Input& input, const std::vector<double>& ordered) {
  if (input.levels == 0) return share_in_order(ordered) > 0.99;
  size_t runs = 1;
  for (size_t i = 1; i < ordered.size(); ++i)
    runs += bits_of(ordered[i]) != bits_of(ordered[i - 1]) ? 1 : 0;
  return runs <= input.levels + 1;
}

void turn_into_ranks(std::vector<double>& values) {
  std::unordered_set<double> distinct;
  for (const double value : values) {
    if (!std::isnan(value)) distinct.insert(value);
  }
  std::vector<double> sorted(distinct.begin(), distinct.end());
  std::ranges::sort(sorted);
  for (double& value : values) {
    if (!std::isnan(value))
      value = static_cast<double>(std::ranges::lower_bound(sorted, value) - sorted.begin());
  }
}

class DependenceFinder {
 public:
  DependenceFinder(const Sheet& sheet, const Table& table)
      : sheet_(sheet),
        table_(table),
        sample_(sheet, table),
        neighbours_(sample_),
        tried_(shuffled_places(sample_.rows.size())) {}

  // Labels are tried before numbers and those before time, since the first is the plainest to tell.
  Dependence find() {
    for (const bool wants_labels : {true, false}) {
      size_t tried = 0;
      for (size_t step = 0; step < sheet_.columns.size() && tried < most_tried_columns; ++step) {
        // An identifier usually stands near either end of a wide table.
        const size_t column =
            step % 4 == 3 ? sheet_.columns.size() - 1 - step / 4 : step - step / 4;
        if (!may_group(column, wants_labels)) continue;
        bool is_tried = try_groups(column, 0, wants_labels);
        const bool has_stems = wants_labels && are_codes(labels_of(sheet_, column));
        for (std::int64_t pieces = 1; has_stems && pieces <= most_cut_pieces; ++pieces)
          is_tried |= try_groups(column, pieces, true);
        tried += is_tried ? 1 : 0;
      }
    }
    bool is_file_dated = false;
    for (size_t column = 0, tried = 0; column < sheet_.columns.size() && tried < 3; ++column) {
      if (!sheet_.columns[column].holds_dates) continue;
      ++tried;
      const std::vector<double> times = times_of(sheet_, column, sample_.rows).values;
      is_file_dated |= share_in_order(times) == 1;
      try_time(times, static_cast<std::int64_t>(column));
    }
    // Neighbours in a file that is sorted by its target are alike for that reason alone.
    if (!is_file_dated && (sample_.classes > 0 || share_in_order(sample_.target) < 0.95))
      try_time({sample_.rows.begin(), sample_.rows.end()}, -1);
    return found_;
  }

 private:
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
    if (found_.on != On::nothing && error <= clear_margin * error_) return;
    found_ = dependence;
    error_ = error;
  }

  // Returns whether the groups were worth measuring.
  bool try_groups(size_t column, std::int64_t pieces, bool are_labels) {
    Grouping grouping{group_keys(sheet_, column, pieces, sample_.rows), 0, {column}};
    const GroupShape shape(grouping.keys, sample_.target);
    std::vector<std::uint32_t> rows = tried_;
    std::erase_if(rows, [&](std::uint32_t row) { return !shape.is_shared[row]; });
    const auto sampled = static_cast<double>(tried_.size());
    // A column that names the classes, or a few kinds of each, holds no replicates.
    const bool names_classes = shape.fixes_target && shape.groups < 3 * sample_.classes;
    if (shape.groups < fewest_groups ||
        static_cast<double>(shape.largest) > largest_group_share * sampled || names_classes ||
        rows.size() < fewest_measured_rows ||
        10 * rows.size() * sheet_.rows() < tried_.size() * tried_.size())
      return false;
    grouping.are_ranks = !are_labels;
    if (grouping.are_ranks) turn_into_ranks(grouping.keys);
    const bool is_sure = 5 * rows.size() >= 4 * tried_.size() &&
                         names_cases(column, grouping.keys, shape, are_labels);
    const NeighbourErrors errors = neighbours_.measure(grouping, rows, is_sure);
    if (is_sure || errors.shows_dependence)
      propose({pieces > 0 ? On::stem : On::column, static_cast<std::int64_t>(column), pieces},
              errors.outside);
    return true;
  }

  // Rows need not be alike in their inputs for a net to look their target up by their label. That
  // is right for a few products that recur, and wrong for patients, of whom new rows bring new
  // ones. The labels of patients have two of three marks: they are codes, come in runs, and have
  // few rows.
  bool names_cases(size_t column, const std::vector<double>& keys, const GroupShape& shape,
                   bool are_labels) const {
    if (!shape.fixes_target || shape.groups < 20) return false;
    const bool is_code = !are_labels || are_codes(labels_of(sheet_, column));
    const bool is_in_runs = shape.runs == shape.groups;
    const bool has_few_rows = (is_in_runs ? keys.size() : sheet_.rows()) <= 8 * shape.groups;
    if (int{is_code} + int{is_in_runs} + int{has_few_rows} < 2) return false;
    // A rare class is fixed by chance, and a quantity fixes a target that changes slowly with it.
    size_t changes = 0;
    for (size_t i = 1; i < tried_.size(); ++i)
      changes += sample_.target[tried_[i]] != sample_.target[tried_[i - 1]] ? 1 : 0;
    if (changes * (keys.size() - shape.groups) < 15 * keys.size()) return false;
    const std::vector<double> ordered_keys = in_order_of(keys, keys);
    std::vector<double> targets;
    for (size_t i = 0; const double target : in_order_of(keys, sample_.target)) {
      if (i == 0 || ordered_keys[i] != ordered_keys[i - 1]) targets.push_back(target);
      ++i;
    }
    return are_labels || autocorrelation(targets) < 0.4;
  }

  void try_time(const std::vector<double>& times, std::int64_t column) {
    const auto undated = std::ranges::count_if(times, [](double time) { return std::isnan(time); });
    const GroupShape shape(times, sample_.target);
    if (10 * undated > std::ssize(times) || shape.groups < fewest_groups ||
        static_cast<double>(shape.largest) >
            largest_group_share * static_cast<double>(times.size()))
      return;
    Grouping grouping{
        places_in_time(times,
                       std::span(sample_.target).first(sample_.classes > 0 ? times.size() : 0)),
        time_reach};
    // A file that is sorted by an input has neighbours that are alike in it, with no dependence.
    for (const Sample::Input& input : sample_.inputs) {
      if (column < 0 ? is_sorted_input(input, input.values)
                     : is_sorted_input(input, in_order_of(times, input.values)))
        grouping.withheld.push_back(input.column);
    }
    const bool is_sure = column >= 0 && errors_persist(times);
    const NeighbourErrors errors = neighbours_.measure(grouping, tried_, is_sure);
    if (is_sure || errors.shows_dependence) propose({On::order, column}, errors.outside);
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
  const std::vector<std::uint32_t> tried_;
  Dependence found_;
  double error_ = 0;
};

}  // namespace

Dependence measure_dependence(const Sheet& sheet, const Table& table) {
  return sheet.rows() < fewest_measured_rows ? Dependence{} : DependenceFinder(sheet, table).find();
}

}  // namespace mlpsweep::data
