#include "mlpsweep/data/read.hpp"

#include "kinds.hpp"
#include "message.hpp"
#include "mlpsweep/base/digest.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/data/groups.hpp"
#include "roles.hpp"
#include "targets.hpp"
#include "totals.hpp"

namespace mlpsweep {
namespace {

using namespace data;

// Labels go in folded, and a class's number in one spelling, so that no dialect shows.
std::uint64_t digest_of(const Table& table) {
  std::uint64_t result = digest(
      name_of(table.task),
      table.rows + (table.dependence.on == Dependence::On::repeats ? count_copies(table) : 0));
  for (const Column& column : table.columns) {
    if (column.slot < 0) continue;
    result = digest(name_of(column.role), result);
    for (const std::string& label : column.levels) {
      const double number = parse_number(label);
      const double value = std::isnan(number) ? parse_number(label, {','}) : number;
      result = digest(std::isnan(value) ? folded(label) : number_label(value), result);
    }
  }
  return digest(std::as_bytes(std::span(table.values.get(), table.rows * table.width)), result);
}

Table understand(Sheet& sheet, const Requests& requests, const ReadOptions& options) {
  if (sheet.rows() < 2) {
    refuse(sheet.path, 0, "holds {} of data", sheet.rows() == 0 ? "no rows" : "only one row");
  }
  Table table{{.has_header = sheet.has_header, .missing_cells = options.missing}, sheet.path};
  for (const SheetColumn& column : sheet.columns) table.columns.push_back({.name = column.name});
  settle_targets(sheet, requests, table);
  settle_roles(sheet, requests, table);
  std::vector<size_t> kept;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (table.columns[i].role == Role::left_out) continue;
    table.columns[i].slot = std::ssize(kept);
    kept.push_back(i);
  }
  table.rows = sheet.rows();
  table.width = kept.size();
  table.values = sheet.release(kept);
  if (options.group.empty() && table.find(Role::group) == nullptr && options.part.empty() &&
      count_copies(table) > 0)
    table.dependence.on = Dependence::On::repeats;
  table.digest = digest_of(table);
  return table;
}

Table read_matrices(const std::string& path, ReadOptions options) {
  const Matrices matrices(path);
  if (options.target.empty()) options.target = matrices.target();
  const Requests requests = resolve_requests(options, matrices.heading(), path);
  Sheet sheet(path, matrices.heading());
  sheet.fill(matrices, MissingCells(options.missing));
  Table table = understand(sheet, requests, options);
  table.note = matrices.note();
  table.file_digest = digest_of_file(path);
  return table;
}

Table read_text(const std::string& path, const ReadOptions& options) {
  const std::unique_ptr<TextRows> rows = open_text(path, options, expected_by(options));
  const Requests requests = resolve_requests(options, rows->heading(), path);
  Sheet sheet(path, rows->heading());
  for (size_t i = 0; i < sheet.columns.size(); ++i) {
    sheet.columns[i].is_skipped = requests.columns[i].role == Role::left_out;
  }
  sheet.columns[requests.targets.front()].keeps_numbers = true;
  sheet.fill(*rows, MissingCells(options.missing));
  const size_t totals = drop_totals(sheet);
  Table table = understand(sheet, requests, options);
  std::vector<std::string> passed;
  if (const auto lines = static_cast<long long>(rows->passed_lines()); lines > 0) {
    passed.push_back(counted(lines, "line") + " of titles or notes");
  }
  if (totals > 0)
    passed.push_back(counted(static_cast<long long>(totals), "row") + " of totals or statistics");
  if (!passed.empty()) table.note = fmt::format("passed over {}", fmt::join(passed, " and "));
  table.marks = rows->marks();
  table.file_digest = rows->file().file_digest();
  return table;
}

}  // namespace

Table read_table(const std::string& path, const ReadOptions& options) {
  return holds_matrices(path) ? read_matrices(path, options) : read_text(path, options);
}

}  // namespace mlpsweep
