#include "mlpsweep/store/resume.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "parts.hpp"

namespace mlpsweep {
namespace {

// For each of a file's configs, its place among the job's, or -1.
class ConfigPlaces {
 public:
  explicit ConfigPlaces(const Job& job) {
    for (std::int32_t i = 0; const Config& config : job.configs) places_.emplace(config.id, i++);
  }

  std::vector<std::int32_t> of(const Reader& file) const {
    std::vector<std::int32_t> result;
    for (const Config& config : file.catalog().configs) {
      const auto found = places_.find(config.id);
      result.push_back(found == places_.end() ? -1 : found->second);
    }
    return result;
  }

 private:
  std::unordered_map<std::int64_t, std::int32_t> places_;
};

bool satisfies(const Entry& entry, const Keep& keep) {
  return entry.stop != Stop::failed && entry.trace >= keep.trace &&
         (entry.output_length > 0 || !keep.test_outputs);
}

void check_same_data(const Job& job, std::span<const Reader> files) {
  for (const Source& source : job.sources) {
    const Dataset& now = source.dataset;
    const Reader* other_bytes = nullptr;
    bool known = false;
    for (const Reader& file : files) {
      for (const Dataset& then : file.catalog().datasets) {
        known = known || then.digest == now.digest;
        if (then.path == now.path && then.file_digest != now.file_digest) other_bytes = &file;
      }
    }
    if (!known && other_bytes != nullptr) {
      throw InputError(fmt::format(
          "{} has changed since {} was begun; put the old data back, or choose another output",
          now.path, other_bytes->path()));
    }
  }
}

}  // namespace

std::vector<Reader> open_done(const Job& job, const std::string& output, const std::string& skip) {
  std::vector<Reader> files;
  if (!output.empty() && (std::filesystem::exists(output) || !list_parts(output).empty()))
    files = open_results(output);
  if (!skip.empty()) std::ranges::move(open_results(skip), std::back_inserter(files));
  check_same_data(job, files);
  return files;
}

bool has_moved(const Job& job, const Reader& file) {
  for (const Source& source : job.sources) {
    const Dataset& now = source.dataset;
    for (const Dataset& then : file.catalog().datasets) {
      if (then.digest == now.digest &&
          (then.path != now.path || then.file_digest != now.file_digest))
        return true;
    }
  }
  return false;
}

void remove_done(const Job& job, std::span<Reader> files, std::vector<Unit>& units,
                 const std::function<void(Result)>& found) {
  if (files.empty()) return;
  const ConfigPlaces configs(job);
  std::vector<bool> done(units.size());
  for (Reader& file : files) {
    const std::vector<std::int32_t> places = configs.of(file);
    auto next = units.begin();
    for (size_t row = 0; row < file.size(); ++row) {
      Entry entry = file.entry(row);
      entry.config = places[static_cast<size_t>(entry.config)];
      if (entry.config < 0 || !satisfies(entry, job.keep)) continue;
      // Both lists are in order, so the next unit is usually the one.
      if (next == units.end() || *next != entry)
        next = std::lower_bound(units.begin(), units.end(), entry);
      if (next == units.end() || *next != entry) continue;
      const auto place = static_cast<size_t>(next++ - units.begin());
      if (found && !done[place]) {
        Result result{.run = file.run(row)};
        result.test_outputs = file.test_outputs(result.run);
        result.run.config = entry.config;
        found(std::move(result));
      }
      done[place] = true;
    }
  }
  std::erase_if(units,
                [&](const Unit& unit) { return done[static_cast<size_t>(&unit - units.data())]; });
}

std::vector<double> seconds_seen(const Job& job, std::span<const Reader> files) {
  const ConfigPlaces configs(job);
  std::vector<double> seconds(job.configs.size(), NAN);
  for (const Reader& file : files) {
    const std::vector<Summary> summary = file.summary();
    for (size_t row = 0; const std::int32_t place : configs.of(file)) {
      if (place >= 0 && std::isnan(seconds[static_cast<size_t>(place)]))
        seconds[static_cast<size_t>(place)] = summary[row].seconds_mean;
      ++row;
    }
  }
  return seconds;
}

}  // namespace mlpsweep
