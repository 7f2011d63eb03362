// A libFuzzer harness for the text readers. docs/data.md says how to run it.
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
  const std::array<ReadOptions, 8> choices{{
      {},
      {.target = "1"},
      {.target = "2..3", .header = "true"},
      {.categorical = "1", .header = "false"},
      {.numeric = "2", .group = "1", .task = "classify"},
      {.part = "1", .separator = "space", .missing = "0, a"},
      {.ignore = "2", .task = "regress", .decimal = ","},
      {.encoding = "latin1"},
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
  const Parts parts = split_rows(table, SplitPlan::parse("cv2"), {});
  require(parts.train.size() + parts.validation.size() + parts.test.size() == table.rows);
  const Encoding encoding = fit_encoding(table, parts.train, {Scale::standard});
  Matrix<double> inputs(parts.test.size(), encoding.inputs.size());
  encode(table, parts.test, encoding.inputs, inputs.view());
  RowStream stream(table.path, table, options, "1");
  while (const auto block = stream.next()) require(block->ids.size() == block->table.rows);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, size_t size) {
  static const int file = memfd_create("table", 0);
  require(ftruncate(file, 0) == 0 && pwrite(file, bytes, size, 0) == static_cast<ssize_t>(size));
  try {
    const ReadOptions options = options_for(size);
    const Table table = read_table("/proc/self/fd/" + std::to_string(file), options);
    check_values(table);
    use(table, options);
  } catch (const InputError&) {
    return 0;  // A refusal is a right answer to most of these files.
  }
  return 0;
}
