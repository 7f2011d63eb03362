

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "messages.hpp"
#include "mlpsweep/base/layout.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/store/resume.hpp"
#include "mlpsweep/study/footprint.hpp"
#include "mlpsweep/study/resources.hpp"
#include "mlpsweep/study/timing.hpp"
#include "request.hpp"

namespace mlpsweep::cli {
namespace {

constexpr double sample_seconds = 2;
constexpr double program_bytes = 20e6;  // The libraries, and MPI's buffers.
// Results that wait to be saved, and then the files that the last merge has open.
constexpr double most_saving_bytes = 64e6;

std::string grid_text(const Workload& workload) {
  std::vector<std::pair<std::string_view, std::vector<std::string>>> settings;
  for (const Config& config : workload.configs) {
    for (size_t i = 0; auto& [name, value] : setting_texts(config)) {
      if (settings.size() == i) settings.push_back({name, {}});
      std::vector<std::string>& values = settings[i++].second;
      if (value.empty() || std::ranges::count(values, value) > 0) continue;
      if (values.size() <= 16) values.push_back(values.size() < 16 ? std::move(value) : "...");
    }
  }
  Cells rows;
  for (const auto& [name, values] : settings) {
    if (!values.empty())
      rows.push_back({std::string(name), fmt::format("{}", fmt::join(values, ", "))});
  }
  return align(rows, 2);
}

std::string core_time(double seconds) {
  return fmt::format("{:.2g} core-hours ({} on one core)", seconds / 3600, duration_text(seconds));
}

std::string cost_text(const Sweep& sweep, std::span<const Unit> units, size_t threads) {
  const double reading_bytes = peak_memory();
  const Timing timing = time_sample(sweep.workload, units, sample_seconds);
  const Footprint need = footprint(sweep.workload, units);
  const double rank_bytes =
      program_bytes + need.worker_bytes * static_cast<double>(std::min(threads, units.size()));
  // Rank 0's peak comes either while it reads the tables, as this command has just done, or later.
  const double first_bytes = std::max(reading_bytes - need.table_bytes - rank_bytes,
                                      bytes_per_listed_unit * static_cast<double>(units.size()) +
                                          std::min(most_saving_bytes, timing.file_bytes));
  Cells rows{
      {"time", "about " + core_time(timing.core_seconds)},
      {"",
       fmt::format("{} if every run reaches its epoch limit", core_time(timing.most_core_seconds))},
      {"longest unit", "at most about " + duration_text(timing.longest_unit_seconds)},
      {"memory per rank",
       fmt::format("{}; {} more on rank 0, and {} once on each node", bytes_text(rank_bytes),
                   bytes_text(first_bytes), bytes_text(need.table_bytes))},
      {"file size", fmt::format("about {}, at most {}; twice that while it is written",
                                bytes_text(timing.file_bytes), bytes_text(need.file_bytes))}};
  return fmt::format("Estimated from {} on this machine:\n{}",
                     counted(static_cast<long long>(timing.sampled), "sampled unit"),
                     align(rows, 2));
}

// Returns how many files it found to look in.
size_t remove_done(const Sweep& sweep, const std::string& output, std::vector<Unit>& units) {
  Request request(sweep.workload, std::move(units));
  size_t files = 0;
  for (const std::string& path :
       {std::filesystem::exists(output) ? output : "", sweep.launch.skip}) {
    if (path.empty()) continue;
    StoredUnits stored(open_results(path));
    check_same_data(datasets_of(sweep.workload), stored.files());
    stored.remove_done(request);
    ++files;
  }
  units = std::move(request.units);
  return files;
}

Exit plan(Arguments& arguments, Caller& caller) {
  const Sweep sweep = requested_sweep(arguments, caller);
  std::vector<Unit> units = list_units(sweep);
  const size_t threads =
      choose_threads(caller.cluster.placement(), sweep.launch, sweep.workload, MemoryLimits());
  const auto planned = std::ssize(units);
  const size_t files_searched = remove_done(sweep, arguments.option(output_option.name), units);
  fmt::print(
      "{}\n\n{}\n{} of {}{}\n", without_controls(describe_data(sweep.workload)),
      grid_text(sweep.workload), counted(planned, "unit"),
      counted(std::ssize(sweep.workload.configs), "config"),
      files_searched == 0 ? "" : fmt::format("; {} left to run", with_commas(std::ssize(units))));
  if (!units.empty()) fmt::print("\n{}", cost_text(sweep, units, threads));
  return Exit::done;
}

}  // namespace

Command plan_command() {
  return {.name = "plan",
          .usage = "[JOB.ini | --from RESULTS.h5] [--key value]... [-o RESULTS.h5]",
          .about = "Show what `run` would do, and estimate its time, memory and file size.",
          .examples =
              "mlpsweep plan jobs/wang.ini\nmlpsweep plan --data jobs/data/wine.csv --hidden "
              "2..64x2 --seeds 1000",
          .most_files = 1,
          .options = {{output_option.name, "FILE",
                       "Count only the units that this results file lacks. It is not changed."},
                      from_option},
          .settings = SettingFlags::all,
          .run = plan};
}

}  // namespace mlpsweep::cli
