// A table's reading as text, so that a results file can have the table read in the same way again.
#include <algorithm>

#include "infer.hpp"
#include "kinds.hpp"
#include "message.hpp"

namespace mlpsweep {
namespace {

using namespace data;

template <class T>
T stored_number(std::string_view text) {
  const std::optional<T> number = parse_whole<T>(text);
  if (!number) throw InputError(fmt::format("{} is no number", in_quotes(text)));
  return *number;
}

std::vector<std::string_view> stored_fields(std::string_view line) {
  std::vector<std::string_view> fields = split(line, '\t');
  fields.resize(6);
  return fields;
}

void recall_role(Role role, ColumnRequest& request) {
  if ((role == Role::target) != (request.role == Role::target))
    throw InputError("it has another target");
  request.role = role;
}

void recall_outline(std::string_view outline, Requests& requests) {
  const std::vector<std::string_view> lines = split(outline, '\n');
  if (lines.size() != requests.columns.size() + 1) throw InputError("it has other columns");
  const std::vector<std::string_view> head = stored_fields(lines[0]);
  requests.task = parse_name<Task>(head[0]);
  requests.closing_rows = stored_number<size_t>(head[1]);
  const Dependence dependence{parse_name<Dependence::Cause>(head[2]),
                              stored_number<std::int64_t>(head[3]),
                              stored_number<std::int64_t>(head[4]), std::string(head[5])};
  const bool needs_column =
      dependence.cause == Dependence::Cause::column || dependence.cause == Dependence::Cause::stem;
  if (dependence.column < (needs_column ? 0 : -1) ||
      dependence.column >= std::ssize(requests.columns))
    throw InputError("it groups rows by no column");
  requests.dependence = dependence;
  for (size_t i = 0; i < requests.columns.size(); ++i) {
    const std::vector<std::string_view> fields = stored_fields(lines[i + 1]);
    ColumnRequest& request = requests.columns[i];
    recall_role(parse_name<Role>(fields[0]), request);
    request = {request.role,
               fields[1] == "any" ? request.kind : parse_name<Kind>(fields[1]),
               parse_name<Match>(fields[2]),
               stored_number<double>(fields[3]),
               fields[4] == "1",
               std::string(fields[5])};
  }
}

// The number that stands just before `words`, as in "passed over 2 rows of totals"; or 0.
size_t count_before(std::string_view text, std::string_view words) {
  text = text.substr(0, text.rfind(words) == text.npos ? 0 : text.rfind(words));
  const size_t end = text.find_last_of("0123456789") + 1;
  std::string digits(text.substr(0, end).substr(text.rfind(' ', end - 1) + 1));
  std::erase(digits, ',');
  return parse_whole<size_t>(digits).value_or(0);
}

// One line of the description of 0.1.0: "  3..5  a .. c  input, number, 2 missing (a note)".
void recall_line(std::string_view line, Requests& requests) {
  const std::string_view range = line.substr(0, line.find(' '));
  const auto first = stored_number<size_t>(range.substr(0, range.find('.')));
  const auto last = stored_number<size_t>(range.substr(range.rfind('.') + 1));
  if (first < 1 || last > requests.columns.size()) throw InputError("it has other columns");
  size_t start = 0;
  Role role = Role::input;
  for (const auto& [words, meant] : {std::pair{"  input, ", Role::input},
                                     {"  target, ", Role::target},
                                     {"  group", Role::group},
                                     {"  names each row", Role::part},
                                     {"  left out", Role::left_out}}) {
    const size_t place = line.rfind(words);  // A column's name comes earlier, and may be any words.
    if (place != line.npos && place >= start) std::tie(start, role) = std::pair(place, meant);
  }
  const std::string_view meaning = line.substr(start);
  const size_t note = meaning.find(" (");
  for (size_t i = first - 1; i < last; ++i) {
    ColumnRequest& request = requests.columns[i];
    recall_role(role, request);
    request.is_described = true;
    if (note != meaning.npos && meaning.ends_with(')') && role != Role::target)
      request.note = meaning.substr(note + 2, meaning.size() - note - 3);
    if (meaning.starts_with("  input, number")) request.kind = Kind::number;
    if (role == Role::input && meaning.find(" categories") < note) request.kind = Kind::category;
  }
}

// Format 1 stored only the description that was printed, which leaves out most of a wide table.
void recall_description(std::string_view description, const Heading& heading, Requests& requests) {
  const std::vector<std::string_view> lines = split(trim(description), '\n');
  if (lines.empty()) throw InputError("it has no description");
  requests.is_format_1 = true;
  requests.closing_rows = count_before(lines[0], " of totals");
  const bool has_repeats = lines[0].find(" exact repeat") != std::string_view::npos;
  requests.dependence = {has_repeats ? Dependence::Cause::repeats : Dependence::Cause::nothing};
  for (size_t i = 0; ColumnRequest & request : requests.columns) {
    const bool is_declared = !heading.declared.empty() && heading.declared[i++] == Declared::labels;
    request.match = request.kind || is_declared ? Match::value : Match::folded;
  }
  for (const std::string_view line : std::span(lines).subspan(1)) {
    if (line.starts_with("not shown")) {
      requests.hidden_left_out = count_before(line, " left out");
    } else {
      recall_line(line, requests);
    }
  }
}

}  // namespace

std::string outline(const Table& table) {
  const auto& [cause, place, pieces, sentence] = table.dependence;
  std::string text = fmt::format("{}\t{}\t{}\t{}\t{}\t{}", name_of(table.task), table.closing_rows,
                                 name_of(cause), place, pieces, sentence);
  for (const Column& column : table.columns) {
    // Ticked boxes and numbered classes must be read as numbers first, so that "-" is again a gap.
    const bool are_numbers = column.role == Role::target && column.match != Match::spelling &&
                             std::ranges::all_of(column.levels, is_number_in_any_style);
    const std::string_view kind = column.levels.size() == 1 ? "any"
                                  : are_numbers             ? "number"
                                                            : name_of(column.kind);
    text +=
        fmt::format("\n{}\t{}\t{}\t{}\t{}\t{}", name_of(column.role), kind, name_of(column.match),
                    column.no_reading, std::ranges::count(column.levels, "NA"), column.note);
  }
  return text;
}

// The description of a wide table in format 1 only counts its left-out columns. They were those
// most like identifiers, and the table's digest will show whether these are the ones.
void data::leave_out_hidden(const Sheet& sheet, const Requests& requests, Table& table) {
  const auto distinct_share = [&](size_t column) {
    return static_cast<double>(labels_of(sheet, column).size()) / static_cast<double>(sheet.rows());
  };
  std::vector<std::pair<double, size_t>> ranked;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    const Census& census = sheet.columns[i].census;
    const ColumnRequest& request = requests.columns[i];
    if (request.is_described) continue;
    const double likeness = column.role == Role::left_out        ? 4
                            : request.kind                       ? -1
                            : column.levels.size() > 250         ? 3
                            : lower(column.name).ends_with("id") ? 2
                            : census.is_whole && census.low >= 0 ? distinct_share(i)
                                                                 : 0;
    ranked.emplace_back(-likeness, i);
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), requests.hidden_left_out));
  for (const auto& [likeness, i] : ranked) table.columns[i].role = Role::left_out;
}

void data::recall(const StoredReading& stored, const Heading& heading, const std::string& path,
                  Requests& requests) try {
  requests.is_recalled = true;
  if (stored.outline.empty()) return recall_description(stored.description, heading, requests);
  recall_outline(stored.outline, requests);
} catch (const InputError& error) {
  refuse(path, 0, "the reading that the results file holds does not fit: {}", error.what());
}

}  // namespace mlpsweep
