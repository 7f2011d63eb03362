#include "mlpsweep/data/read.hpp"

#include <fmt/ranges.h>

#include "infer.hpp"
#include "message.hpp"
#include "mlpsweep/base/digest.hpp"
#include "mlpsweep/base/text.hpp"

namespace mlpsweep {
namespace {

using namespace data;

// Labels go in folded, and a class's number in one spelling, so that no dialect shows. Results
// files know their tables by this, so it must never change for a table that is read as before.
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
  const bool has_repeats = table.dependence.on == Dependence::On::repeats;
  const bool may_have_repeats = !requests.dependence && table.groups.empty();
  table.digest =
      digest_of(table, has_repeats || may_have_repeats ? group_repeats(table, has_repeats) : 0);
  return table;
}

Requests requests_for(const Heading& heading, const std::string& path, const ReadOptions& options,
                      const StoredReading* stored) {
  Requests requests = resolve_requests(options, heading, path);
  if (stored != nullptr) recall(*stored, heading, path, requests);
  return requests;
}

// The target's numbers may be class labels, which are shown as they were written.
void prepare_columns(Sheet& sheet, const Requests& requests) {
  for (size_t i = 0; i < sheet.columns.size(); ++i) {
    sheet.columns[i].is_ignored = requests.columns[i].role == Role::left_out;
    sheet.columns[i].keeps_spelling |=
        requests.columns[i].kind == Kind::category || i == requests.targets.front();
  }
}

Table read_matrices(const std::string& path, ReadOptions options, const StoredReading* stored) {
  const Matrices matrices(path);
  if (options.target.empty()) options.target = matrices.target();
  const Requests requests = requests_for(matrices.heading(), path, options, stored);
  Sheet sheet(path, matrices.heading(), options.missing);
  prepare_columns(sheet, requests);
  sheet.fill(matrices);
  Table table = understand(sheet, requests, options);
  table.note = matrices.note();
  table.file_digest = digest_of_file(path);
  return table;
}

Table read_text(const std::string& path, const ReadOptions& options, const StoredReading* stored) {
  const std::unique_ptr<TextRows> rows = open_text(path, options, expected_by(options));
  const Requests requests = requests_for(rows->heading(), path, options, stored);
  Sheet sheet(path, rows->heading(), options.missing);
  prepare_columns(sheet, requests);
  sheet.fill(*rows);
  const size_t closing = requests.closing_rows ? std::min(*requests.closing_rows, sheet.rows())
                                               : count_closing_rows(sheet);
  sheet.drop_last_rows(closing);
  Table table = understand(sheet, requests, options);
  std::vector<std::string> passed = rows->passed_over();
  if (closing > 0)
    passed.push_back(counted(static_cast<long long>(closing), "row") + " of totals or statistics");
  if (!passed.empty()) table.note = fmt::format("passed over {}", fmt::join(passed, " and "));
  table.closing_rows = closing;
  table.marks = rows->marks();
  table.file_digest = rows->file().file_digest();
  return table;
}

}  // namespace

Table read_table(const std::string& path, const ReadOptions& options, const StoredReading* stored) {
  return holds_matrices(path) ? read_matrices(path, options, stored)
                              : read_text(path, options, stored);
}

Table read_table(const Frame& frame, const ReadOptions& options, const StoredReading* stored) {
  const Heading heading = heading_of(frame);
  const Requests requests = requests_for(heading, frame.name, options, stored);
  Sheet sheet(frame.name, heading, options.missing);
  prepare_columns(sheet, requests);
  sheet.fill(frame);
  Table table = understand(sheet, requests, options);
  table.file_digest = table.digest;
  return table;
}

}  // namespace mlpsweep
