#include "request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "mlpsweep/store/stored_design.hpp"

namespace mlpsweep::cli {
namespace {

// Wraps a loader so that it refuses a table that has changed, since `--from` promises the same
// sweep again.
Loader refusing_changes(const Loader& load, const std::vector<Dataset>& known,
                        const std::string& results) {
  return [=](const std::string& data, const ReadOptions& options, size_t patterns) {
    if (!names_random_data(data) && !std::filesystem::exists(data))
      throw InputError(
          fmt::format("{}: no such file; say where the data is now with --data", data));
    Source source = load(data, options, patterns);
    const Dataset& now = source.dataset;
    const auto is_same = [&](const Dataset& then) {
      return then.file_digest == now.file_digest || then.digest == now.digest;
    };
    if (now.is_random() || std::ranges::any_of(known, is_same)) return source;
    throw InputError(fmt::format(
        "{} has changed since {} was made; to run on it as it is now, name it with --data", data,
        results));
  };
}

}  // namespace

Design requested_design(const std::string& job_file, const Settings& flags, Caller& caller) {
  if (!job_file.empty()) caller.job_text = read_job_file(job_file);
  return apply_flags(parse_job(caller.job_text, job_file), flags);
}

Loader requested_loader(const Arguments& arguments, const Design& design) {
  return loader_from_results({arguments.option(output_option.name),
                              arguments.option(from_option.name),
                              skipped_file(design.front().settings)});
}

Sweep requested_sweep(const Arguments& arguments, Caller& caller) {
  const std::string job_file = arguments.files.empty() ? "" : arguments.files.front();
  if (!arguments.has(from_option.name)) {
    const Design design = requested_design(job_file, arguments.settings, caller);
    return make_sweep(design, requested_loader(arguments, design));
  }
  if (!job_file.empty())
    throw InputError(fmt::format("give {} or --from, not both; flags change either", job_file));

  const std::string results = arguments.option(from_option.name);
  const StoredDesign stored = read_design(results);
  // The launch stores the design as its job file, so that the new file can be repeated without the
  // old one.
  caller.job_text = job_text(stored.design);
  const Design design = apply_flags(stored.design, arguments.settings);
  const Loader load = requested_loader(arguments, design);
  return make_sweep(design, arguments.settings.contains(data_setting.name)
                                ? load
                                : refusing_changes(load, stored.datasets, results));
}

}  // namespace mlpsweep::cli
