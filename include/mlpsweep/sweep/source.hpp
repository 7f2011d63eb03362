#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "mlpsweep/data/read.hpp"
#include "mlpsweep/sweep/setting.hpp"

namespace mlpsweep {

void reader_settings(auto&& declare) {
  using R = ReadOptions;
  declare({.name = "target",
           .help = "The column to predict, or several: names, else numbers from 1 and ranges. By "
                   "default the last."},
          &R::target);
  declare({.name = "ignore", .help = "Columns to leave out."}, &R::ignore);
  declare({.name = "categorical", .help = "Columns to use as categories, whatever they hold."},
          &R::categorical);
  declare(
      {.name = "numeric", .help = "Columns to use as numbers, even if they look like identifiers."},
      &R::numeric);
  declare(
      {.name = "group", .help = "A column whose rows stay in one part of every split, or `none`."},
      &R::group);
  declare(
      {.name = "task", .help = "`classify` or `regress`. By default the target's values decide."},
      &R::task);
  declare({.name = "header", .help = "Whether the first row holds names: `true` or `false`."},
          &R::header);
  declare({.name = "separator", .help = "What lies between cells: a character, `tab` or `space`."},
          &R::separator);
  declare({.name = "decimal", .help = "The decimal mark: `.` or `,`."}, &R::decimal);
  declare({.name = "missing", .help = "Cells that mean a missing value."}, &R::missing);
  declare({.name = "encoding", .help = "Of the file's text, as iconv names it. By default UTF-8."},
          &R::encoding);
}

// A row of /datasets: enough to know the data again, and to read it again as it was read.
struct Dataset : ReadOptions {
  std::string path;
  std::string digest;
  std::string file_digest;
  std::int64_t rows = 0;
  std::int64_t inputs = 0;
  std::int64_t outputs = 0;
  std::string columns;
  std::string schema;

  bool is_random() const { return file_digest.empty(); }

  static void fields(auto&& field) {
    field(Field{"path", "Where the file last was, or random:INPUTSxOUTPUTS."}, &Dataset::path);
    field(Field{"digest", "Of the data as it was understood."}, &Dataset::digest);
    field(Field{"file_digest", "Of the file's bytes."}, &Dataset::file_digest);
    field(Field{"rows", "Those that have a target."}, &Dataset::rows);
    field(Field{"inputs", "After one-hot encoding."}, &Dataset::inputs);
    field(Field{"outputs", "Classes, or regression targets."}, &Dataset::outputs);
    field(Field{"columns", "What was understood, column by column."}, &Dataset::columns);
    field(Field{"schema", "How it was read, so that it can be read so again."}, &Dataset::schema);
    field(Field{"time", "The split, if it follows time."}, &Dataset::time);
    field(Field{"part", "The column that names each row's part."}, &Dataset::part);
    reader_settings([&](const Setting& setting, auto member) {
      field(Field{setting.name, setting.help}, member);
    });
  }
};

// Where a config's rows come from: a table, or random patterns that are fresh for each seed.
struct Source {
  Dataset dataset;
  Table table;  // For random patterns, without values.

  static void fields(auto&& field) {
    field(Field{"dataset"}, &Source::dataset);
    field(Field{"table"}, &Source::table);
  }
};

bool names_random_data(std::string_view data);

// `data` is a path or `random:INPUTSxOUTPUTS`. If one of the `known` datasets is this table under
// these options, it is read as it was then, whatever a fresh guess would be. Throws InputError.
Source load_source(const std::string& data, const ReadOptions& options, size_t patterns,
                   std::span<const Dataset> known = {});

// Gives a table that has been read under these options its row of /datasets.
Source source_of(Table table, const ReadOptions& options);

// Shibata and Ikeda, section 3, (1): inputs from U(0, 1) and targets from U(0.1, 0.9).
Table random_patterns(const Table& shape, std::uint64_t seed);

}  // namespace mlpsweep
