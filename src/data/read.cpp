#include "mlpsweep/data/read.hpp"

#include <fmt/ranges.h>

#include "infer.hpp"
#include "message.hpp"
#include "mlpsweep/base/digest.hpp"

namespace mlpsweep {
namespace {

using namespace data;

// Results files know their tables by this, so it must never change for a table that is read as
// before. Labels are folded and numbers spelt in one way, so that the dialect makes no difference.
std::uint64_t digest_of(const Table& table, size_t repeats) {
  std::uint64_t result = digest(name_of(table.task), table.rows + repeats);
  for (const Column& column : table.columns) {
    if (column.slot < 0) continue;
    result = digest(name_of(column.role), result);
    for (const std::string& label : column.levels) {
      const double number = parse_number(label);
      const double value = std::isnan(number) ? parse_number(label, {','}) : number;
      result = digest(std::isnan(value) ? folded(label) : number_label(value), result);
    }
  }
  // A group column and repeats show in the values; other groups and times do not.
  if (!table.groups.empty() && repeats == 0 && table.find(Role::group) == nullptr)
    result = digest(std::as_bytes(std::span(table.groups)), result);
  if (!table.times.empty()) result = digest(std::as_bytes(std::span(table.times)), result);
  return digest(std::as_bytes(std::span(table.values.get(), table.rows * table.width)), result);
}

// Infers what the requests leave open, and turns the sheet's cells into the table's values.
Table understand(Sheet& sheet, const Requests& requests, const ReadOptions& options) {
  if (sheet.rows() < 2) {
    refuse(sheet.path, 0, "holds {} of data", sheet.rows() == 0 ? "no rows" : "only one row");
  }
  Table table{{.has_header = sheet.has_header, .missing_cells = options.missing}, sheet.path};
  for (const SheetColumn& column : sheet.columns) table.columns.push_back({.name = column.name});
  sheet.take_census();
  settle_targets(sheet, requests, table);
  settle_inputs(sheet, requests, table);
  if (!requests.is_recalled) leave_out_row_numbers(sheet, requests, table);
  table.dependence = requests.dependence ? *requests.dependence : measure_dependence(sheet, table);
  table.leaks = find_leaks(sheet, table);
  group_rows(sheet, requests, table);

  std::vector<size_t> kept;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (table.columns[i].role == Role::left_out) continue;
    table.columns[i].slot = std::ssize(kept);
    kept.push_back(i);
  }
  table.rows = sheet.rows();
  table.width = kept.size();
  table.values = sheet.release(kept);
  const bool has_repeats = table.dependence.cause == Dependence::Cause::repeats;
  const bool may_have_repeats = !requests.dependence && table.groups.empty();
  table.digest =
      digest_of(table, has_repeats || may_have_repeats ? group_repeats(table, has_repeats) : 0);
  return table;
}

// The source is text, matrices or a frame.
Table read_source(auto& source, const std::string& path, const Heading& heading,
                  const ReadOptions& options, const StoredReading* stored) {
  Requests requests = resolve_requests(options, heading, path);
  if (stored != nullptr) recall(*stored, heading, path, requests);
  Sheet sheet(path, heading, requests, options.missing);
  sheet.fill(source);
  size_t closing = 0;
  if (sheet.is_text())
    closing = requests.closing_rows ? *requests.closing_rows : count_closing_rows(sheet);
  sheet.drop_last_rows(closing);
  Table table = understand(sheet, requests, options);
  table.closing_rows = closing;
  return table;
}

}  // namespace

Table read_table(const std::string& path, const ReadOptions& options, const StoredReading* stored) {
  if (holds_matrices(path)) {
    const Matrices matrices(path);
    ReadOptions completed = options;
    if (options.target.empty()) completed.target = matrices.target();
    Table table = read_source(matrices, path, matrices.heading(), completed, stored);
    table.note = matrices.note();
    table.file_digest = digest_of_file(path);
    return table;
  }
  const std::unique_ptr<TextRows> rows = open_text(path, options, expected_by(options));
  Table table = read_source(*rows, path, rows->heading(), options, stored);
  std::vector<std::string> passed = rows->passed_over();
  if (table.closing_rows > 0)
    passed.push_back(count_of(table.closing_rows, "row") + " of totals or statistics");
  if (!passed.empty()) table.note = fmt::format("passed over {}", fmt::join(passed, " and "));
  table.marks = rows->marks();
  table.file_digest = rows->file().file_digest();
  return table;
}

Table read_table(const Frame& frame, const ReadOptions& options, const StoredReading* stored) {
  Table table = read_source(frame, frame.name, heading_of(frame), options, stored);
  table.file_digest = table.digest;
  return table;
}

}  // namespace mlpsweep
