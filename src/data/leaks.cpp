// Inputs that are the target in disguise: in other units, cut into classes, or as a sum's parts.
#include <algorithm>
#include <map>
#include <set>

#include "infer.hpp"
#include "message.hpp"
#include "sample.hpp"

namespace mlpsweep::data {
namespace {

constexpr size_t fewest_leak_rows = 20;
constexpr size_t most_leak_rows = 2000;
constexpr size_t screened_rows = 24;
constexpr size_t most_paired_inputs = 40;
constexpr size_t most_leaks = 10;
constexpr double most_unexplained = 1e-4;  // Of the target's variance. Rounding leaves about this.

using Values = std::span<const double>;

// Whether `target` is a constant plus multiples of `a` and of `b`, which may be `a` again.
bool is_linear(Values target, Values a, Values b, double slack) {
  const double with_a = correlation(target, a);
  const double with_b = correlation(target, b);
  const double apart = 1 - std::pow(correlation(a, b), 2);
  const double gain = apart > 1e-9 ? std::pow(with_b - with_a * correlation(a, b), 2) / apart : 0;
  return 1 - with_a * with_a - gain < slack * most_unexplained;
}

// The pairs (input, target) in order, without those that have no input.
std::vector<std::pair<double, double>> ordered_pairs(Values input, Values target, double sign = 1) {
  std::vector<std::pair<double, double>> pairs;
  for (size_t i = 0; i < input.size(); ++i) {
    if (!std::isnan(input[i])) pairs.emplace_back(input[i], sign * target[i]);
  }
  std::ranges::sort(pairs);
  return pairs;
}

bool rises_or_falls(Values target, Values input) {
  return std::ranges::any_of(std::array{1.0, -1.0}, [&](double sign) {
    return std::ranges::is_sorted(ordered_pairs(input, target, sign), {},
                                  &std::pair<double, double>::second);
  });
}

// Whether each value has one class, and each class one range of numbers or at most two labels.
bool gives_class(Values target, Values input, size_t classes, bool are_labels) {
  const auto pairs = ordered_pairs(input, target);
  size_t pieces = 1;
  for (size_t i = 1; i < pairs.size(); ++i) {
    const bool is_new_class = pairs[i].second != pairs[i - 1].second;
    if (is_new_class && pairs[i].first == pairs[i - 1].first) return false;
    pieces += (are_labels ? pairs[i].first != pairs[i - 1].first : is_new_class) ? 1 : 0;
  }
  return pieces <= (are_labels ? 2 * classes : classes);
}

bool larger_gives_class(Values target, Values a, Values b) {
  std::array<double, 2> classes{no_value, no_value};
  for (size_t i = 0; i < target.size(); ++i) {
    if (!(a[i] < b[i] || a[i] > b[i])) continue;
    double& known = classes.at(a[i] > b[i] ? 1 : 0);
    if (!std::isnan(known) && known != target[i]) return false;
    known = target[i];
  }
  return classes[0] != classes[1];
}

// Any rule holds for a column that is nearly constant or mostly empty.
bool varies(Values values, Values where) {
  std::map<double, size_t> counts;
  size_t rows = 0;
  size_t most = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(where[i])) continue;
    ++rows;
    most = std::max(most, ++counts[values[i]]);
  }
  return rows >= fewest_leak_rows && 2 * rows >= values.size() && rows - most >= 10;
}

std::vector<double> logarithms(Values values) {
  std::vector<double> logs;
  for (const double value : values) logs.push_back(value > 0 ? std::log(value) : no_value);
  return logs;
}

// Tries each rule on a few rows first, since nearly every column fails it there.
class LeakFinder {
 public:
  LeakFinder(const Sheet& sheet, const Table& table, size_t target,
             std::span<const std::uint32_t> rows)
      : sheet_(sheet),
        table_(table),
        target_(target),
        classes_(table.columns[target].levels.size()),
        rows_(rows) {}

  void add_to(std::vector<Leak>& leaks) const {
    const std::vector<double> few_targets = values(target_, true);
    std::vector<std::pair<size_t, std::vector<double>>> numbers;
    for (size_t i = 0; i < table_.columns.size() && leaks.size() < most_leaks; ++i) {
      if (table_.columns[i].role != Role::input) continue;
      std::vector<double> few = values(i, true);
      if (gives_alone(i, few_targets, few) && gives_alone(i, values(target_), values(i)) &&
          varies(values(i), values(i)) && varies(values(target_), values(i))) {
        leaks.push_back(leak({i}));
      } else if (table_.columns[i].kind == Kind::number && numbers.size() < most_paired_inputs) {
        numbers.emplace_back(i, std::move(few));
      }
    }
    for (size_t j = 0; j < numbers.size() && classes_ <= 2; ++j) {
      for (size_t i = 0; i < j && leaks.size() < most_leaks; ++i) {
        const size_t a = numbers[i].first;
        const size_t b = numbers[j].first;
        if (give_together(few_targets, numbers[i].second, numbers[j].second) &&
            give_together(values(target_), values(a), values(b)))
          leaks.push_back(leak({a, b}));
      }
    }
  }

 private:
  std::vector<double> values(size_t column, bool are_few = false) const {
    std::vector<double> found =
        sheet_.values(column, are_few ? rows_.first(std::min(rows_.size(), screened_rows)) : rows_);
    // That a label is missing can give the class away too.
    if (table_.columns[column].kind == Kind::category)
      std::ranges::replace_if(
          found, [](double value) { return std::isnan(value); }, -1);
    return found;
  }

  double slack(Values target) const { return target.size() < rows_.size() ? 10 : 1; }

  bool gives_alone(size_t column, Values target, Values input) const {
    const bool are_labels = table_.columns[column].kind == Kind::category;
    if (classes_ > 0) return gives_class(target, input, classes_, are_labels);
    return !are_labels &&
           (is_linear(target, input, input, slack(target)) || rises_or_falls(target, input));
  }

  bool give_together(Values target, Values a, Values b) const {
    std::vector<double> differences(a.size());
    for (size_t i = 0; i < a.size(); ++i)
      differences[i] = a[i] < b[i] || a[i] > b[i] ? 0 : no_value;
    const auto has_rows = [&](Values where) {
      return target.size() < rows_.size() || varies(target, where);
    };
    if (classes_ > 0) return larger_gives_class(target, a, b) && has_rows(differences);
    if (is_linear(target, a, b, slack(target))) return has_rows(differences);
    // Products and ratios are sums of logarithms.
    const auto is_positive = [](Values all) {
      return std::ranges::all_of(all, [](double value) { return value > 0; });
    };
    return is_positive(target) && is_positive(a) && is_positive(b) &&
           is_linear(logarithms(target), logarithms(a), logarithms(b), slack(target));
  }

  Leak leak(const std::vector<size_t>& columns) const {
    Leak found;
    for (const size_t column : columns) found.columns.push_back(table_.columns[column].name);
    const std::string first = in_quotes(found.columns.front());
    const std::string target = in_quotes(table_.columns[target_].name);
    found.sentence = columns.size() == 1
                         ? fmt::format(
                               "Column {} alone gives {}. If it is the answer in disguise, leave "
                               "it out with --ignore.",
                               first, target)
                         : fmt::format(
                               "Columns {} and {} together give {}. If they are the answer in "
                               "disguise, leave them out with --ignore.",
                               first, in_quotes(found.columns.back()), target);
    return found;
  }

  const Sheet& sheet_;
  const Table& table_;
  size_t target_;
  size_t classes_;
  std::span<const std::uint32_t> rows_;
};

}  // namespace

std::vector<Leak> find_leaks(const Sheet& sheet, const Table& table) {
  constexpr size_t most_targets = 4;
  std::vector<Leak> leaks;
  if (sheet.rows() < fewest_leak_rows) return leaks;
  std::vector<std::uint32_t> rows = shuffled_places(std::min(sheet.rows(), most_leak_rows));
  for (std::uint32_t& row : rows)
    row = static_cast<std::uint32_t>(row * sheet.rows() / rows.size());
  for (size_t i = 0, targets = 0; i < table.columns.size() && targets < most_targets; ++i) {
    if (table.columns[i].role != Role::target) continue;
    LeakFinder(sheet, table, i, rows).add_to(leaks);
    ++targets;
  }
  // That all the inputs give the target is what the user hopes for.
  std::set<std::string> named;
  for (const Leak& leak : leaks) named.insert(leak.columns.begin(), leak.columns.end());
  if (std::ssize(named) == std::ranges::count(table.columns, Role::input, &Column::role))
    leaks.clear();
  return leaks;
}

}  // namespace mlpsweep::data
