#include "requests.hpp"

#include <algorithm>

#include "message.hpp"
#include "names.hpp"

namespace mlpsweep::data {
namespace {

std::optional<Task> parse_task(const std::string& option) {
  if (option.empty()) return std::nullopt;
  try {
    return parse_name<Task>(option);
  } catch (const InputError& error) {
    throw InputError(fmt::format("--task: {}", error.what()));
  }
}

}  // namespace

Requests resolve_requests(const ReadOptions& options, const Heading& heading,
                          const std::string& path) {
  Requests requests{.columns = std::vector<ColumnRequest>(heading.names.size()),
                    .task = parse_task(options.task)};
  const NameIndex index(heading.names);
  InputErrors errors;
  const auto ask = [&](std::string_view flag, std::string_view list, auto member, auto value) {
    errors.attempt([&] {
      const std::vector<size_t> columns = index.select(list, flag, path);
      if (columns.size() > 1 && (flag == "group" || flag == "split")) {
        refuse(path, 0, "--{} takes one column", flag);
      }
      for (const size_t column : columns) {
        auto& setting = requests.columns[column].*member;
        if (setting) {
          refuse(path, 0, "column {} is given to --{} and to a flag that contradicts it",
                 in_quotes(heading.names[column]), flag);
        }
        setting = value;
      }
    });
  };
  ask("target", options.target, &ColumnRequest::role, Role::target);
  ask("split", options.part, &ColumnRequest::role, Role::part);
  ask("group", lower(options.group) == "none" ? "" : options.group, &ColumnRequest::role,
      Role::group);
  ask("ignore", options.ignore, &ColumnRequest::role, Role::left_out);
  ask("categorical", options.categorical, &ColumnRequest::kind, Kind::category);
  ask("numeric", options.numeric, &ColumnRequest::kind, Kind::number);
  if (!options.group.empty() || !options.part.empty()) requests.dependence.emplace();
  errors.attempt([&] {
    if (options.time.empty()) return;
    requests.is_timed = true;
    Dependence& order = requests.dependence.emplace(Dependence{Dependence::Cause::order});
    const size_t colon = options.time.find(':');
    if (colon == std::string::npos) return;
    const std::vector<size_t> columns = index.select(options.time.substr(colon + 1), "split", path);
    if (columns.size() != 1) refuse(path, 0, "--split takes one column");
    order.column = static_cast<std::int64_t>(columns.front());
  });
  errors.throw_if_any();

  std::vector<size_t> free;
  for (size_t i = 0; i < requests.columns.size(); ++i) {
    if (requests.columns[i].role == Role::target) requests.targets.push_back(i);
    if (!requests.columns[i].role) free.push_back(i);
  }
  requests.is_target_guessed = requests.targets.empty();
  if (free.size() < (requests.is_target_guessed ? 2 : 1)) {
    refuse(path, 0, "a table needs a target and an input, and {}",
           heading.names.size() == 1 ? "this has one column; if it has more, give --separator"
                                     : "the flags leave no column for one of them");
  }
  if (requests.is_target_guessed) {
    requests.targets.push_back(free.back());
    requests.columns[free.back()].role = Role::target;
  }
  return requests;
}

Expected expected_by(const ReadOptions& options) {
  Expected expected;
  for (const std::string* list : {&options.target, &options.part, &options.ignore}) {
    for (const std::string_view name : split(*list, ',')) {
      if (!name.empty() && !is_digit(name.front()) && !is_number_in_any_style(name))
        expected.names.insert(folded(name));
    }
  }
  return expected;
}

}  // namespace mlpsweep::data
