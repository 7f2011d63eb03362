#include "roles.hpp"

#include <fmt/ranges.h>
#include <algorithm>

#include "hints.hpp"
#include "identifiers.hpp"
#include "kinds.hpp"
#include "limits.hpp"
#include "message.hpp"
#include "mlpsweep/base/text.hpp"

namespace mlpsweep::data {
namespace {

// One value among blanks is a ticked box, if at least one row in so many is blank.
constexpr size_t rows_to_a_blank = 20;

// From 0, by first appearance. A row with no group is a group of its own.
size_t number_groups(Sheet& sheet, size_t column) {
  std::unordered_map<double, size_t> numbers;
  size_t groups = 0;
  for (size_t row = 0; row < sheet.rows(); ++row) {
    double& cell = sheet.at(row, column);
    const size_t number =
        std::isnan(cell) ? groups : numbers.try_emplace(cell, groups).first->second;
    groups = std::max(groups, number + 1);
    cell = static_cast<double>(number);
  }
  return groups;
}

void number_parts(Sheet& sheet, size_t index) {
  const SheetColumn& column = sheet.columns[index];
  for (size_t row = 0; row < sheet.rows(); ++row) {
    double& cell = sheet.at(row, index);
    const auto word = column.words.find(bits_of(cell));
    const bool is_known = word != column.words.end();
    if (const auto part = is_known ? part_named(word->second.text) : std::nullopt) {
      cell = *part;
    } else if (sheet.first_line() == 0 && (cell == 0 || cell == 1 || cell == 2)) {
      continue;  // HDF5 has no words.
    } else {
      refuse(sheet.path, is_known ? word->second.line : 0,
             "column {} must hold train, validation or test, but row {} has {}",
             in_quotes(column.name), row + 1,
             is_known           ? in_quotes(word->second.text)
             : std::isnan(cell) ? "nothing"
                                : number_label(cell));
    }
  }
}

class RoleFinder {
 public:
  RoleFinder(Sheet& sheet, const Requests& requests, Table& table)
      : sheet_(sheet),
        requests_(requests),
        table_(table),
        target_values_(sheet.column(requests.targets.front())),
        answers_{target_values_, table.task == Task::classify},
        verdicts_(table.columns.size()) {}

  void settle() {
    const std::vector<Census> census = sheet_.census();
    InputErrors errors;
    for (size_t i = 0; i < census.size(); ++i) {
      const Role role = requests_.columns[i].role.value_or(Role::input);
      errors.attempt([&] {
        if (role == Role::input) verdicts_[i] = judge(i, census[i]);
        if (role == Role::part) number_parts(sheet_, i);
        if (role == Role::group) make_categories(sheet_, i, false);
      });
      if (role != Role::input) verdicts_[i] = {.role = role};
    }
    errors.throw_if_any();
    require_input();
    choose_group();
    for (size_t i = 0; i < verdicts_.size(); ++i) apply(i);
  }

 private:
  Verdict judge(size_t index, const Census& census) {
    const std::optional<Kind> asked = requests_.columns[index].kind;
    Column& column = table_.columns[index];
    column.kind = asked ? *asked : guess_kind(sheet_, index, census);
    const size_t filled = census.numbers + (column.kind == Kind::category ? census.words : 0);
    column.missing = static_cast<std::int64_t>(sheet_.rows() - filled);
    const bool may_be_ticks = rows_to_a_blank * (sheet_.rows() - filled) >= sheet_.rows();
    size_t levels = 2;
    Verdict verdict;
    if (column.kind == Kind::number) {
      make_numbers(sheet_, index);
      column.symbol = symbol_of(sheet_.columns[index].first_with_symbol.text);
      if (census.low == census.high) {
        column.kind = Kind::category;
        judge_categories(index, true, levels);
      } else if (!asked && filled > 0) {
        verdict = judge_numbers(sheet_, index, census, answers_);
        if (const auto code = missing_code(sheet_, index, census))
          column.note = fmt::format("if {0} means no value, give --missing {0}", *code);
      }
    } else {
      if (!asked) require_no_units(sheet_, index, census);
      verdict = judge_categories(index, asked.has_value(), levels);
    }
    if (filled == 0) return {Role::left_out, "no values"};
    if (levels == 1 && !may_be_ticks) return {Role::left_out, "constant"};
    if (asked || verdict.role != Role::input || !mirrors(sheet_, index, answers_)) return verdict;
    return judge_mirror(index);
  }

  Verdict judge_categories(size_t index, bool is_asked, size_t& levels) {
    const bool keep_case = is_asked || sheet_.columns[index].declared == Declared::labels;
    Categories categories = make_categories(sheet_, index, keep_case);
    levels = categories.count;
    const Verdict verdict = is_asked ? Verdict{} : judge_labels(sheet_, index, levels, answers_);
    Column& column = table_.columns[index];
    if (verdict.role == Role::input) {
      if (!categories.doubt.empty()) refuse(sheet_.path, 0, "{}", categories.doubt);
      if (categories.labels.size() < levels) {
        refuse(sheet_.path, 0, "column {} has more than the limit of {} categories; give --ignore",
               in_quotes(column.name), with_commas(most_levels));
      }
    }
    column.levels = std::move(categories.labels);
    column.note = std::move(categories.note);
    return verdict;
  }

  // A column that settles the class may be the target in other words, or a very good input.
  Verdict judge_mirror(size_t index) const {
    const Column& column = table_.columns[index];
    const Column& target = table_.columns[requests_.targets.front()];
    const auto shares_name = [&] {
      const std::string own = folded(column.name);
      const std::string targets = folded(target.name);
      const auto [shorter, longer] =
          own.size() < targets.size() ? std::pair(own, targets) : std::pair(targets, own);
      return table_.has_header && ((shorter.size() > 2 && longer.find(shorter) != longer.npos) ||
                                   own == "target" || own == "label" || own == "class");
    };
    const auto has_same_values = [&] {
      if (column.kind == Kind::category) return column.levels == target.levels;
      for (size_t row = 0; row < sheet_.rows(); ++row) {
        const std::string& label = target.levels[static_cast<size_t>(target_values_[row])];
        if (sheet_.at(row, index) != parse_number(label)) return false;
      }
      return true;
    };
    if (!answers_.are_classes || has_same_values() || shares_name()) {
      return {.role = Role::left_out, .reason = "a copy of the target", .is_last_resort = true};
    }
    return {Role::input, "it matches the target one to one; if it is the answer, give --ignore"};
  }

  void require_input() {
    const auto has_input = [&] {
      return std::ranges::find(verdicts_, Role::input, &Verdict::role) != verdicts_.end();
    };
    if (has_input()) return;
    std::vector<std::string> reasons;
    for (size_t i = 0; i < verdicts_.size(); ++i) {
      const Column& column = table_.columns[i];
      const bool is_usable = column.kind == Kind::number || !column.levels.empty();
      if (verdicts_[i].is_last_resort && is_usable) verdicts_[i] = {};
      if (verdicts_[i].reason.empty() || reasons.size() == 5) continue;
      reasons.push_back(fmt::format("{}: {}", in_quotes(column.name), verdicts_[i].reason));
    }
    if (has_input()) return;
    refuse(sheet_.path, 0,
           "no column is left as an input ({}); name one with --numeric or --categorical",
           fmt::join(reasons, "; "));
  }

  // Of several, the one with the fewest groups: patients rather than their samples.
  void choose_group() {
    Verdict* chosen = nullptr;
    for (Verdict& verdict : verdicts_) {
      if (verdict.groups == 0) continue;
      verdict.role = Role::left_out;
      if (chosen == nullptr || verdict.groups < chosen->groups) chosen = &verdict;
    }
    if (chosen != nullptr && requests_.may_guess_group) chosen->role = Role::group;
  }

  void apply(size_t index) {
    const Verdict& verdict = verdicts_[index];
    if (verdict.role == Role::target) return;
    Column& column = table_.columns[index];
    column.role = verdict.role;
    if (!verdict.reason.empty()) column.note = verdict.reason;
    if (verdict.role == Role::input) return;
    column.kind = Kind::number;
    column.levels = {};  // They would be stored in results files.
    if (verdict.role != Role::group) return;
    const auto groups = static_cast<long long>(number_groups(sheet_, index));
    column.note = fmt::format("{}{}{}", verdict.reason, verdict.groups > 0 ? ": " : "",
                              counted(groups, "group"));
  }

  Sheet& sheet_;
  const Requests& requests_;
  Table& table_;
  std::vector<double> target_values_;
  Answers answers_;
  std::vector<Verdict> verdicts_;
};

}  // namespace

void settle_roles(Sheet& sheet, const Requests& requests, Table& table) {
  RoleFinder(sheet, requests, table).settle();
}

}  // namespace mlpsweep::data
