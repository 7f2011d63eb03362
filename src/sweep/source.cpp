#include "mlpsweep/sweep/source.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "mlpsweep/base/digest.hpp"
#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/base/random.hpp"
#include "mlpsweep/base/text.hpp"

namespace mlpsweep {
namespace {

constexpr std::string_view random_prefix = "random:";

Table random_shape(const std::string& data, size_t patterns) {
  const std::string shape = lower(data.substr(random_prefix.size()));
  const std::vector<std::string_view> sides = split(shape, 'x');
  const size_t inputs = sides.size() == 2 ? parse_whole<size_t>(sides[0]).value_or(0) : 0;
  const size_t outputs = sides.size() == 2 ? parse_whole<size_t>(sides[1]).value_or(0) : 0;
  if (inputs == 0 || outputs == 0) {
    throw InputError(
        fmt::format("data \"{}\": write random:INPUTSxOUTPUTS, as in random:1000x10", data));
  }
  const double bytes = (static_cast<double>(inputs) + static_cast<double>(outputs)) *
                       static_cast<double>(2 * (sizeof(Column) + patterns * sizeof(double)));
  if (bytes > memory_limit()) {
    throw InputError(fmt::format("{} needs {} of memory, and there is {}", data, bytes_text(bytes),
                                 bytes_text(memory_limit())));
  }

  Table table{{.task = Task::regress, .width = inputs + outputs},
              fmt::format("random:{}x{}", inputs, outputs),
              patterns};
  table.digest = digest(table.path, patterns);
  table.columns.resize(table.width);
  for (size_t i = 0; i < table.width; ++i) {
    table.columns[i].role = i < inputs ? Role::input : Role::target;
    table.columns[i].slot = static_cast<std::int64_t>(i);
  }
  return table;
}

}  // namespace

bool names_random_data(std::string_view data) { return lower(data).starts_with(random_prefix); }

Source load_source(const std::string& data, const ReadOptions& options, size_t patterns,
                   std::span<const Dataset>) {
  Source source;
  auto& [dataset, table] = source;
  if (names_random_data(data)) {
    table = random_shape(data, patterns);
    dataset.path = table.path;
    dataset.columns = fmt::format("{}: {}, fresh for each seed", table.path,
                                  counted(static_cast<long long>(patterns), "pattern"));
  } else {
    table = read_table(data, options);
    static_cast<ReadOptions&>(dataset) = options;
    dataset.path = std::filesystem::absolute(data).lexically_normal();
    dataset.file_digest = fmt::format("{:016x}", table.file_digest);
    dataset.columns = describe(table);
  }
  dataset.task = name_of(table.task);
  dataset.digest = fmt::format("{:016x}", table.digest);
  dataset.rows = static_cast<std::int64_t>(table.rows);
  dataset.inputs = static_cast<std::int64_t>(table.inputs());
  dataset.outputs = static_cast<std::int64_t>(table.outputs());
  return source;
}

Table random_patterns(const Table& shape, std::uint64_t seed) {
  Table table = shape;
  const auto values = std::make_shared<std::vector<double>>(table.rows * table.width);
  const size_t inputs = table.inputs();
  for (size_t row = 0; row < table.rows; ++row) {
    Random random(Purpose::patterns, {seed, row});
    double* to = values->data() + row * table.width;
    for (size_t i = 0; i < table.width; ++i)
      to[i] = i < inputs ? random.uniform() : random.uniform(0.1, 0.9);
  }
  table.values = {values, values->data()};
  return table;
}

}  // namespace mlpsweep
