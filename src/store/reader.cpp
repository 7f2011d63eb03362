#include "mlpsweep/store/reader.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "answer_groups.hpp"
#include "arrays.hpp"
#include "mlpsweep/h5/records.hpp"
#include "parts.hpp"
#include "seal.hpp"

namespace mlpsweep {
namespace {

template <class Read>
auto reading(const std::string& path, Read read) {
  try {
    return read();
  } catch (const std::runtime_error& error) {
    throw InputError(
        fmt::format("{}: this results file is damaged or cut short ({})", path, error.what()));
  }
}

// A results file loses its seal when another program edits it, so it may lack one. A part must have
// one.
h5::File open_checked(const std::string& path, Seal seal) {
  if (!std::ifstream(path)) throw InputError(fmt::format("{}: {}", path, std::strerror(errno)));
  const auto broken = [&] {
    return BrokenSeal(
        fmt::format("{}: this results file is damaged or cut short (its checksum is wrong)", path));
  };
  if (seal == Seal::broken || (seal == Seal::absent && is_part(path))) throw broken();
  if (!h5::is_hdf5(path)) throw InputError(fmt::format("{}: not an mlpsweep results file", path));
  h5::File file = reading(path, [&] { return h5::File::open(path); });
  const std::int32_t version = reading(path, [&] {
    return file.has_attribute("format_version") && file.has("runs")
               ? file.attribute<std::int32_t>("format_version")
               : 0;
  });
  if (version < 1)
    throw InputError(fmt::format("{}: an HDF5 file, but not an mlpsweep results file", path));
  if (version > format_version) {
    throw InputError(
        fmt::format("{}: has format {}, and this mlpsweep reads format {}; use a newer one", path,
                    version, format_version));
  }
  if (seal == Seal::absent && file.has_trailer()) throw broken();
  return file;
}

void check_row(std::int64_t row, size_t rows) {
  if (static_cast<size_t>(row) >= rows) throw h5::Error("a row that does not exist is referred to");
}

// A later version may add settings within one format. Rewriting its file would drop them.
void check_known_settings(const std::string& path, const h5::Group& configs) {
  std::vector<std::string> unknown = reading(path, [&] { return configs.names(); });
  std::erase(unknown, "row");
  Config::fields(
      [&](const Field& field, auto) { std::erase(unknown, h5::column_name(field.name)); });
  std::erase_if(unknown, [&](const std::string& name) {
    return !configs.has_dataset(name) || !h5::is_described(configs.dataset(name));
  });
  if (!unknown.empty()) {
    throw InputError(fmt::format("{}: has a setting, {}, that this mlpsweep lacks; use a newer one",
                                 path, unknown.front()));
  }
}

struct ConfigOfRun {
  std::int32_t config = 0;

  static void fields(auto&& field) { field(Field{"config"}, &ConfigOfRun::config); }
};

}  // namespace

struct Reader::Tables {
  explicit Tables(h5::File opened) : file(std::move(opened)) {}

  h5::File file;
  size_t rows = file.dataset("runs/row").stored_rows();
  h5::LazyTable<Entry> entries{file, "runs"};
  h5::LazyTable<RunRow> runs{file, "runs"};
  h5::LazyTable<CurvePoint> traces{file, "traces"};
  h5::LazyTable<TestOutput> outputs{file, "outputs"};
};

Reader::Reader(const std::string& path, std::optional<Seal> seal)
    : path_(path), seal_(seal ? *seal : check_seal(path)) {
  h5::File file = open_checked(path, seal_);
  check_known_settings(path, reading(path, [&] { return file.group("configs"); }));
  reading(path, [&] {
    catalog_ = {h5::read_table<Dataset>(file, "datasets"), h5::read_table<Config>(file, "configs"),
                h5::read_table<Launch>(file, "launches")};
    for (const Config& config : catalog_.configs)
      check_row(config.dataset, catalog_.datasets.size());
    tables_ = std::make_unique<Tables>(std::move(file));
  });
}

Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

size_t Reader::size() const { return tables_->rows; }

const h5::File& Reader::file() const { return tables_->file; }

size_t Reader::units_with_details() const {
  return reading(
      path_, [&] { return file().has("details") ? file().group("details").names().size() : 0; });
}

std::vector<ConfigRows> Reader::rows_by_config() const {
  return reading(path_, [&] {
    h5::TableReader<ConfigOfRun> runs(file(), "runs");
    std::vector<ConfigRows> found;
    for (size_t row = 0; row < runs.size(); ++row) {
      const std::int32_t config = runs.at(row).config;
      check_row(config, catalog_.configs.size());
      if (found.empty() || found.back().config != config) found.push_back({config, row, row});
      ++found.back().end;
    }
    return found;
  });
}

Entry Reader::entry(size_t row) {
  return reading(path_, [&] {
    const Entry& entry = tables_->entries->at(row);
    check_row(entry.config, catalog_.configs.size());
    if (entry.trace_length != 0) check_row(entry.trace_length - 1, tables_->traces->size());
    if (entry.output_length != 0) check_row(entry.output_length - 1, tables_->outputs->size());
    return entry;
  });
}

RunRow Reader::run(size_t row) {
  return reading(path_, [&] {
    const RunRow& run = tables_->runs->at(row);
    check_row(run.config, catalog_.configs.size());
    check_row(run.launch, catalog_.launches.size());
    return run;
  });
}

std::vector<CurvePoint> Reader::curve(const RunRow& run) {
  return reading(path_, [&] {
    std::vector<CurvePoint> points(static_cast<size_t>(run.trace_length));
    for (size_t i = 0; i < points.size(); ++i)
      points[i] = tables_->traces->at(static_cast<size_t>(run.trace_start) + i);
    return points;
  });
}

std::vector<double> Reader::test_outputs(const RunRow& run) {
  return reading(path_, [&] {
    std::vector<double> values(static_cast<size_t>(run.output_length));
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = tables_->outputs->at(static_cast<size_t>(run.output_start) + i).value;
    return values;
  });
}

std::vector<Array> Reader::details(const RunRow& run) {
  if (run.trace != Trace::full) return {};
  return reading(
      path_, [&] { return read_arrays(tables_->file.group(fmt::format("details/{}", run.id))); });
}

std::vector<Summary> Reader::summary() const {
  return reading(path_, [&] {
    std::vector<Summary> rows = h5::read_table<Summary>(tables_->file, "summary");
    if (rows.size() != catalog_.configs.size()) throw h5::Error("/summary does not match /configs");
    return rows;
  });
}

std::vector<double> Reader::mean_seconds() const {
  return reading(path_, [&] {
    std::vector<double> seconds(catalog_.configs.size(), NAN);
    if (const h5::Group summary = file().group("summary"); summary.has("seconds_mean"))
      summary.dataset("seconds_mean").read(0, std::span(seconds));
    return seconds;
  });
}

std::optional<Answer> Reader::answer() const {
  return reading(path_, [&] { return read_answer(tables_->file); });
}

// A launch publishes a merged file before it deletes the inputs. So if every part that was listed
// opens, and the results file is opened after them, nothing that was saved by then is missed.
std::vector<Reader> open_results(const std::string& path) {
  for (;;) {
    std::vector<Reader> readers;
    bool vanished = false;
    for (const std::filesystem::path& part : list_parts(path)) {
      try {
        readers.emplace_back(part);
      } catch (const BrokenSeal&) {
        // Its units count as not done.
      } catch (const InputError&) {
        if (exists(part)) throw;
      }
      vanished = vanished || !exists(part);
    }
    if (vanished) continue;
    Reader file(path);
    std::erase_if(readers, [&](const Reader& part) { return !belongs_to(part, file); });
    readers.insert(readers.begin(), std::move(file));
    return readers;
  }
}

}  // namespace mlpsweep
