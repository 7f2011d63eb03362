#include "mlpsweep/store/resume.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace mlpsweep {
namespace {

bool satisfies(const Entry& entry, const Keep& keep) {
  return entry.stop != Stop::failed && entry.trace >= keep.trace &&
         (entry.output_length > 0 || !keep.test_outputs);
}

}  // namespace

Request::Request(const Workload& workload, std::vector<Unit> wanted)
    : keep(workload.keep), units(std::move(wanted)) {
  config_ids.reserve(workload.configs.size());
  for (const Config& config : workload.configs) config_ids.push_back(config.id);
}

StoredUnits::StoredUnits(std::vector<Reader> files) : files_(std::move(files)) {
  for (size_t file = 0; file < files_.size(); ++file) {
    const std::vector<Config>& configs = files_[file].catalog().configs;
    const std::vector<double> seconds = files_[file].mean_seconds();
    for (const ConfigRows& rows : files_[file].rows_by_config()) {
      const auto config = static_cast<size_t>(rows.config);
      holdings_.push_back({configs[config].id, file, rows, seconds[config]});
    }
  }
  std::ranges::stable_sort(holdings_, {}, &Holding::config_id);
}

std::span<const StoredUnits::Holding> StoredUnits::holdings_of(std::int64_t config_id) const {
  const auto [first, last] = std::equal_range(
      holdings_.begin(), holdings_.end(), Holding{config_id},
      [](const Holding& a, const Holding& b) { return a.config_id < b.config_id; });
  return {first, last};
}

double StoredUnits::seconds_seen(std::int64_t config_id) const {
  const std::span<const Holding> holdings = holdings_of(config_id);
  return holdings.empty() ? NAN : holdings.front().mean_seconds;
}

void StoredUnits::remove_done(Request& request, const Found& found) {
  remove(request, false, found);
}

void StoredUnits::remove_recorded(Request& request) { remove(request, true, {}); }

void StoredUnits::remove(Request& request, bool failed_too, const Found& found) {
  if (holdings_.empty()) return;
  std::vector<Holding> visits;  // Their configs are numbered as in the request.
  for (std::int32_t config = 0; const std::int64_t id : request.config_ids) {
    for (const Holding& holding : holdings_of(id))
      visits.emplace_back(holding).rows.config = config;
    ++config;
  }
  std::ranges::sort(visits, {}, [](const Holding& visit) {
    return std::pair{visit.file, visit.rows.begin};
  });
  std::vector<Unit>& units = request.units;
  std::vector<bool> done(units.size());
  auto next = units.begin();
  for (const Holding& visit : visits) {
    Reader& file = files_[visit.file];
    for (size_t row = visit.rows.begin; row < visit.rows.end; ++row) {
      Entry entry = file.entry(row);
      entry.config = visit.rows.config;
      if (!satisfies(entry, request.keep) && !(failed_too && entry.stop == Stop::failed)) continue;
      // Both lists are in order, so the next unit is usually the one.
      if (next == units.end() || *next != entry)
        next = std::lower_bound(units.begin(), units.end(), entry);
      if (next == units.end() || *next != entry) continue;
      const auto place = static_cast<size_t>(next++ - units.begin());
      if (found && !done[place]) {
        Result result{.run = file.run(row)};
        result.test_outputs = file.test_outputs(result.run);
        result.run.config = entry.config;
        found(result);
      }
      done[place] = true;
    }
  }
  std::erase_if(units,
                [&](const Unit& unit) { return done[static_cast<size_t>(&unit - units.data())]; });
}

std::vector<Dataset> datasets_of(const Workload& workload) {
  std::vector<Dataset> datasets;
  datasets.reserve(workload.sources.size());
  for (const Source& source : workload.sources) datasets.push_back(source.dataset);
  return datasets;
}

void check_same_data(std::span<const Dataset> datasets, std::span<const Reader> files) {
  for (const Dataset& now : datasets) {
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

bool has_moved(std::span<const Dataset> datasets, const Reader& file) {
  for (const Dataset& now : datasets) {
    for (const Dataset& then : file.catalog().datasets) {
      if (then.digest == now.digest &&
          (then.path != now.path || then.file_digest != now.file_digest))
        return true;
    }
  }
  return false;
}

}  // namespace mlpsweep
