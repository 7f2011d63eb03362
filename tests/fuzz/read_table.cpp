// A libFuzzer harness for the text readers, and for readings and schemas that were stored.
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "mlpsweep/base/error.hpp"
#include "mlpsweep/data/read.hpp"
#include "mlpsweep/data/stream.hpp"
#include "mlpsweep/encode/encoding.hpp"
#include "mlpsweep/encode/split.hpp"

namespace {

using namespace mlpsweep;

void require(bool promise) {
  if (!promise) std::abort();
}

// The settings come from the size, so that any data file serves as a seed.
ReadOptions options_for(size_t size) {
  const std::array<ReadOptions, 11> choices{{
      {},
      {.target = "1"},
      {.target = "2..3", .header = "true"},
      {.categorical = "1", .header = "false"},
      {.numeric = "2", .group = "1", .task = "classify"},
      {.part = "1", .separator = "space", .missing = "0, a"},
      {.ignore = "2", .task = "regress", .decimal = ","},
      {.encoding = "latin1"},
      {.time = "time"},
      {.time = "time:1"},
      {.group = "none"},
  }};
  return choices.at(size % choices.size());
}

void check_values(const Table& table) {
  require(table.rows > 1 && table.inputs() > 0 && table.outputs() > 0);
  for (const Column& column : table.columns) {
    for (size_t row = 0; row < table.rows && column.slot >= 0; ++row) {
      const double value = table.row(row)[column.slot];
      require(std::isfinite(value) || (std::isnan(value) && column.role == Role::input));
      require(column.kind == Kind::number ||
              !(value < 0 || value >= static_cast<double>(column.levels.size())));
    }
  }
}

void use(const Table& table, const ReadOptions& options) {
  require(!describe(table).empty());
  const Parts parts =
      split_rows(table, SplitPlan::parse(options.time.empty() ? "cv2" : "time"), {});
  require(!options.time.empty() ||
          parts.train.size() + parts.validation.size() + parts.test.size() == table.rows);
  const auto halves = halve_rows(table, parts.test, {});
  require(halves[0].size() + halves[1].size() == parts.test.size());
  const Encoding encoding = fit_encoding(table, parts.train, {Scale::standard});
  Matrix<double> inputs(parts.test.size(), encoding.inputs.size());
  encode(table, parts.test, encoding.inputs, inputs.view());
  RowStream stream(table.path, table, options, "1");
  while (const auto block = stream.next()) require(block->ids.size() == block->table.rows);
}

// The file's own bytes choose the damage, so that the fuzzer steers it.
std::string damaged(std::string text, std::span<const std::uint8_t> bytes) {
  for (size_t i = 0; i + 1 < std::min<size_t>(bytes.size(), 6); i += 2)
    text[bytes[bytes.size() - 1 - i] * text.size() / 256] =
        static_cast<char>(bytes[bytes.size() - 2 - i]);
  return text;
}

// A results file may hold anything, and a table that is read under it must still be sound.
void read_as_stored(const Table& table, const ReadOptions& options,
                    std::span<const std::uint8_t> bytes) {
  for (const StoredReading& stored : {StoredReading{outline(table)},
                                      {damaged(outline(table), bytes)},
                                      {"", damaged(describe(table), bytes)}}) {
    try {
      const Table again = read_table(table.path, options, &stored);
      check_values(again);
      require(!describe(again).empty());
    } catch (const InputError&) {
      continue;
    }
  }
}

// A schema that `read_schema` accepts may have any labels, kinds and marks.
void stream_under_other_schema(Schema schema, const std::string& path,
                               std::span<const std::uint8_t> bytes) {
  for (size_t i = 0; Column & column : schema.columns) {
    const std::uint8_t byte = bytes[i++ % bytes.size()];
    if (column.role == Role::input) column.kind = byte % 2 == 0 ? Kind::number : Kind::category;
    if (column.kind == Kind::number) column.levels.clear();
    for (std::string& label : column.levels)
      label = label.empty() ? ""
                            : damaged(label, bytes.first(std::min<size_t>(bytes.size(), byte % 4)));
  }
  schema.marks = damaged(",.", bytes);
  schema.has_header = bytes.back() % 2 == 0;
  RowStream stream(path, schema, {}, {}, Targets::read);
  while (const auto block = stream.next()) {
    for (const Column* column : columns_by_slot(schema))
      require(column->kind == Kind::number ||
              !(block->table.row(0)[column->slot] >= static_cast<double>(column->levels.size())));
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, size_t size) {
  static const int file = memfd_create("table", 0);
  require(ftruncate(file, 0) == 0 && pwrite(file, bytes, size, 0) == static_cast<ssize_t>(size));
  try {
    const ReadOptions options = options_for(size);
    const Table table = read_table("/proc/self/fd/" + std::to_string(file), options);
    check_values(table);
    read_as_stored(table, options, {bytes, size});
    use(table, options);
    stream_under_other_schema(table, table.path, {bytes, size});
  } catch (const InputError&) {
    return 0;  // A refusal is a right answer to most of these files.
  }
  return 0;
}
