#include "request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "mlpsweep/store/stored_design.hpp"

namespace mlpsweep::cli {
namespace {

// Unless other data is asked for, a repeat on a table that has changed would be no repeat.
Source load_unchanged(const std::string& data, const ReadOptions& options, size_t patterns,
                      const std::vector<Dataset>& known, const std::string& results) {
  if (!names_random_data(data) && !std::filesystem::exists(data))
    throw InputError(fmt::format("{}: no such file; say where the data is now with --data", data));
  Source source = load_afresh(data, options, patterns);
  const Dataset& now = source.dataset;
  const auto is_same = [&](const Dataset& then) {
    return then.file_digest == now.file_digest || then.digest == now.digest;
  };
  if (!now.is_random() && std::ranges::none_of(known, is_same)) {
    throw InputError(fmt::format(
        "{} has changed since {} was made; to run on it as it is now, name it with --data", data,
        results));
  }
  return source;
}

}  // namespace

Design requested_design(const std::string& job_file, const Settings& flags, Caller& caller) {
  if (!job_file.empty()) caller.job_text = read_job_file(job_file);
  return with_flags(parse_job(caller.job_text, job_file), flags);
}

Sweep requested_sweep(const Arguments& arguments, Caller& caller) {
  const std::string job_file = arguments.files.empty() ? "" : arguments.files.front();
  if (!arguments.has(from_option.name))
    return make_sweep(requested_design(job_file, arguments.settings, caller));
  if (!job_file.empty())
    throw InputError(fmt::format("give {} or --from, not both; flags change either", job_file));

  const std::string results = arguments.option(from_option.name);
  const StoredDesign stored = read_design(results);
  // The new file can then be repeated without the old one.
  caller.job_text = job_text(stored.design);
  const Design design = with_flags(stored.design, arguments.settings);
  if (arguments.settings.contains(data_setting.name)) return make_sweep(design);
  return make_sweep(design,
                    [&](const std::string& data, const ReadOptions& options, size_t patterns) {
                      return load_unchanged(data, options, patterns, stored.datasets, results);
                    });
}

}  // namespace mlpsweep::cli
