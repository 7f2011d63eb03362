// Inputs that are the target in disguise: in other units, cut into classes, or as a sum's parts.
#include <algorithm>
#include <map>
#include <set>

#include "infer.hpp"
#include "message.hpp"

namespace mlpsweep::data {
namespace {

constexpr size_t fewest_leak_rows = 20;
constexpr size_t most_leak_rows = 2000;
constexpr size_t screened_rows = 24;
constexpr size_t most_paired_inputs = 40;
constexpr size_t most_leaks = 10;
constexpr double most_unexplained = 1e-4;  // Of the target's variance. Rounding leaves about this.

// A target and two inputs, in the rows that have all three. For one input, `b` repeats `a`.
struct Cases {
  std::vector<double> target;
  std::vector<double> a;
  std::vector<double> b;
};

// Whether the target is a constant plus multiples of the inputs.
bool is_linear(const Cases& cases, double tolerance) {
  const double with_a = correlation(cases.target, cases.a);
  const double with_b = correlation(cases.target, cases.b);
  const double between = correlation(cases.a, cases.b);
  const double apart = 1 - between * between;
  const double gain = apart > 1e-9 ? std::pow(with_b - with_a * between, 2) / apart : 0;
  return 1 - with_a * with_a - gain < tolerance;
}

// Products and ratios are sums of logarithms.
bool is_product(Cases cases, double tolerance) {
  for (std::vector<double>* values : {&cases.target, &cases.a, &cases.b}) {
    if (!std::ranges::all_of(*values, [](double value) { return value > 0; })) return false;
    for (double& value : *values) value = std::log(value);
  }
  return is_linear(cases, tolerance);
}

// The pairs (a, sign * target) in order.
std::vector<std::pair<double, double>> ordered_pairs(const Cases& cases, double sign = 1) {
  std::vector<std::pair<double, double>> pairs(cases.a.size());
  for (size_t i = 0; i < pairs.size(); ++i) pairs[i] = {cases.a[i], sign * cases.target[i]};
  std::ranges::sort(pairs);
  return pairs;
}

bool rises_or_falls(const Cases& cases) {
  const auto target = &std::pair<double, double>::second;
  return std::ranges::is_sorted(ordered_pairs(cases, 1), {}, target) ||
         std::ranges::is_sorted(ordered_pairs(cases, -1), {}, target);
}

// Whether each value of `a` has one class, and each class one range of numbers or about two labels.
bool gives_class(const Cases& cases, size_t classes, bool are_labels) {
  const auto pairs = ordered_pairs(cases);
  size_t pieces = 1;
  for (size_t i = 1; i < pairs.size(); ++i) {
    const bool is_new_class = pairs[i].second != pairs[i - 1].second;
    if (is_new_class && pairs[i].first == pairs[i - 1].first) return false;
    pieces += (are_labels ? pairs[i].first != pairs[i - 1].first : is_new_class) ? 1 : 0;
  }
  return pieces <= (are_labels ? 2 * classes : classes);
}

// Any rule holds for a column that is nearly constant.
bool varies(Series values) {
  std::map<double, size_t> counts;
  size_t most = 0;
  for (const double value : values) most = std::max(most, ++counts[value]);
  return values.size() - most >= 10;
}

// Finds the inputs that give one target.
struct LeakFinder {
  const Sheet& sheet;
  const Table& table;
  size_t target;
  std::span<const std::uint32_t> rows;
  size_t classes = table.columns[target].levels.size();

  void add_to(std::vector<Leak>& leaks) const {
    std::vector<size_t> numbers;
    for (size_t i = 0; i < table.columns.size() && leaks.size() < most_leaks; ++i) {
      if (table.columns[i].role != Role::input) continue;
      if (give_target(i, i)) {
        leaks.push_back(leak(i, i));
      } else if (table.columns[i].kind == Kind::number && numbers.size() < most_paired_inputs) {
        numbers.push_back(i);
      }
    }
    for (size_t j = 0; j < numbers.size() && classes <= 2; ++j) {
      for (size_t i = 0; i < j && leaks.size() < most_leaks; ++i) {
        if (give_target(numbers[i], numbers[j])) leaks.push_back(leak(numbers[i], numbers[j]));
      }
    }
  }

  // A few rows are tried first, and more loosely, since nearly every column fails there.
  bool give_target(size_t a, size_t b) const {
    const auto few = rows.first(std::min(rows.size(), screened_rows));
    if (!fits_a_rule(a, b, gather(a, b, few), 10 * most_unexplained)) return false;
    const Cases all = gather(a, b, rows);
    return all.a.size() >= std::max(fewest_leak_rows, (rows.size() + 1) / 2) &&
           fits_a_rule(a, b, all, most_unexplained) && varies(all.target) &&
           (a != b || varies(all.a));
  }

  bool fits_a_rule(size_t a, size_t b, const Cases& cases, double tolerance) const {
    const bool are_labels = table.columns[a].kind == Kind::category;
    if (classes > 0) return gives_class(cases, classes, are_labels);
    return !are_labels && (is_linear(cases, tolerance) ||
                           (a == b ? rises_or_falls(cases) : is_product(cases, tolerance)));
  }

  Cases gather(size_t a, size_t b, std::span<const std::uint32_t> some) const {
    const bool compares = classes > 0 && a != b;  // A pair gives a class by which is larger.
    Cases cases;
    for (auto* values : {&cases.target, &cases.a, &cases.b}) values->reserve(some.size());
    for (const std::uint32_t row : some) {
      double first = sheet.value(row, a);
      // That a label is missing can give the class away too.
      if (std::isnan(first) && table.columns[a].kind == Kind::category) first = -1;
      const double second = a == b ? first : sheet.value(row, b);
      if (std::isnan(first + second) || (compares && first == second)) continue;
      cases.target.push_back(sheet.value(row, target));
      cases.a.push_back(compares ? std::copysign(1, first - second) : first);
      cases.b.push_back(second);
    }
    return cases;
  }

  Leak leak(size_t a, size_t b) const {
    const std::string& first = table.columns[a].name;
    const std::string& second = table.columns[b].name;
    const std::string given = in_quotes(table.columns[target].name);
    if (a == b) {
      return {{first},
              fmt::format("Column {} alone gives {}. If it is the answer in disguise, leave it out "
                          "with --ignore.",
                          in_quotes(first), given)};
    }
    return {{first, second},
            fmt::format("Columns {} and {} together give {}. If they are the answer in disguise, "
                        "leave them out with --ignore.",
                        in_quotes(first), in_quotes(second), given)};
  }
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
    LeakFinder{sheet, table, i, rows}.add_to(leaks);
    ++targets;
  }
  // If it takes all the inputs to give the target, that is the formula which the user wants learnt.
  std::set<std::string> named;
  for (const Leak& leak : leaks) named.insert(leak.columns.begin(), leak.columns.end());
  if (std::ssize(named) == std::ranges::count(table.columns, Role::input, &Column::role))
    leaks.clear();
  return leaks;
}

}  // namespace mlpsweep::data
