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

void add_sizes(Source& source) {
  auto& [dataset, table] = source;
  dataset.task = name_of(table.task);
  dataset.digest = fmt::format("{:016x}", table.digest);
  dataset.rows = static_cast<std::int64_t>(table.rows);
  dataset.inputs = static_cast<std::int64_t>(table.inputs());
  dataset.outputs = static_cast<std::int64_t>(table.outputs());
}

// A dataset's `task` column holds the task whether it was asked for or inferred. If it was asked
// for, the `schema` column begins with this line.
constexpr std::string_view task_was_asked = "asked\n";

bool has_same_flags(const Dataset& known, const ReadOptions& options) {
  const auto flags = [](const ReadOptions& all) {
    return std::tie(all.target, all.ignore, all.categorical, all.numeric, all.group, all.part,
                    all.time, all.missing);
  };
  const bool has_same_task = options.task.empty() ? !known.schema.starts_with(task_was_asked)
                                                  : lower(options.task) == known.task;
  return !known.is_random() && flags(known) == flags(options) && has_same_task;
}

// The known datasets that this file may be. Those with the same bytes come first, and failing that
// those with the same path. Failing both, the file may have been moved and saved again, so all are
// tried if they are few.
std::vector<const Dataset*> candidates(const std::string& data, const ReadOptions& options,
                                       std::span<const Dataset> known, bool is_pipe) {
  constexpr size_t most_strangers = 3;
  std::vector<const Dataset*> alike;
  for (const Dataset& dataset : known) {
    if (has_same_flags(dataset, options)) alike.push_back(&dataset);
  }
  if (alike.empty()) return {};
  const std::string bytes = is_pipe ? "" : fmt::format("{:016x}", digest_of_file(data));
  const std::string path = std::filesystem::absolute(data).lexically_normal();
  for (const auto& [member, wanted] :
       {std::pair{&Dataset::file_digest, bytes}, {&Dataset::path, path}}) {
    std::vector<const Dataset*> same;
    for (const Dataset* dataset : alike) {
      if (dataset->*member == wanted) same.push_back(dataset);
    }
    if (!same.empty()) return same;
  }
  return alike.size() <= most_strangers && !is_pipe ? alike : std::vector<const Dataset*>();
}

Table read_as_known(const std::string& data, const ReadOptions& options,
                    std::span<const Dataset> known) {
  std::error_code unreadable;
  const bool is_pipe = !std::filesystem::is_regular_file(data, unreadable);
  for (const Dataset* dataset : candidates(data, options, known, is_pipe)) {
    const size_t start = dataset->schema.starts_with(task_was_asked) ? task_was_asked.size() : 0;
    const StoredReading stored{dataset->schema.substr(start), dataset->columns};
    if (is_pipe) return read_table(data, options, &stored);  // It cannot be read twice.
    try {
      Table table = read_table(data, options, &stored);
      if (fmt::format("{:016x}", table.digest) == dataset->digest) return table;
    } catch (const InputError&) {
      continue;  // It is another table. If the fault is its own, a fresh reading finds it too.
    }
  }
  return read_table(data, options);
}

}  // namespace

bool names_random_data(std::string_view data) { return lower(data).starts_with(random_prefix); }

Source source_of(Table table, const ReadOptions& options) {
  Source source{{options, table.path}, std::move(table)};
  source.dataset.file_digest = fmt::format("{:016x}", source.table.file_digest);
  source.dataset.columns = describe(source.table);
  source.dataset.schema =
      std::string(options.task.empty() ? "" : task_was_asked) + outline(source.table);
  add_sizes(source);
  return source;
}

Source load_source(const std::string& data, const ReadOptions& options, size_t patterns,
                   std::span<const Dataset> known) {
  if (!names_random_data(data)) {
    Source source = source_of(read_as_known(data, options, known), options);
    source.dataset.path = std::filesystem::absolute(data).lexically_normal();
    return source;
  }
  Source source{.table = random_shape(data, patterns)};
  source.dataset.path = source.table.path;
  source.dataset.columns = fmt::format("{}: {}, fresh for each seed", source.table.path,
                                       counted(static_cast<long long>(patterns), "pattern"));
  add_sizes(source);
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
