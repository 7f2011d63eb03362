#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mlpsweep/data/table.hpp"
#include "requests.hpp"
#include "sheet.hpp"

// The steps that decide a table's schema, in their order. docs/data.md gives the rules.
namespace mlpsweep::data {

// Counts the rows of sums and means that end a spreadsheet.
size_t count_closing_rows(const Sheet& sheet);

// Sets the task and the target columns, and drops the sheet's rows that have no target.
void settle_targets(Sheet& sheet, const Requests& requests, Table& table);

// Gives each other column its kind, and leaves out those that cannot be inputs.
void settle_inputs(Sheet& sheet, const Requests& requests, Table& table);

// Leaves out the columns that a description of format 1 counts but does not name.
void leave_out_hidden(const Sheet& sheet, const Requests& requests, Table& table);

// Leaves out the inputs that only number the rows.
void leave_out_row_numbers(const Sheet& sheet, const Requests& requests, Table& table);

// Finds which rows are so alike that a split must keep them together.
Dependence measure_dependence(const Sheet& sheet, const Table& table);

std::vector<Leak> find_leaks(const Sheet& sheet, const Table& table);

// Sets the table's groups and times from its dependence, and numbers the cells of a group column.
void group_rows(Sheet& sheet, const Requests& requests, Table& table);

// Once the table has its values: groups the rows that are equal throughout. Unless `is_settled`, it
// does so only if chance cannot explain them. Returns the number of repeats that it grouped.
size_t group_repeats(Table& table, bool is_settled);

// For each of `rows`, a number that stands for its cell less the last `pieces`; NaN if it has none.
std::vector<double> group_keys(const Sheet& sheet, size_t column, std::int64_t pieces,
                               std::span<const std::uint32_t> rows);

// Each row's place in time, from 0 to 1. Equal times share one, and a row with none follows the row
// above. If `classes` are given and some are bunched in time, each class has its own time.
std::vector<double> places_in_time(std::vector<double> times, std::span<const double> classes);

}  // namespace mlpsweep::data
