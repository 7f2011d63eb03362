#include <fmt/format.h>

#include "mlpsweep/base/text.hpp"
#include "models.hpp"
#include "request.hpp"

namespace mlpsweep::cli {
namespace {

TuneOptions tune_options(const Arguments& arguments) {
  return {arguments.has("effort") ? parse_effort(arguments.option("effort")) : Effort::normal,
          arguments.has("plain")};
}

Exit tune_table(Arguments& arguments, Caller& caller) {
  Settings& settings = arguments.settings;
  std::string job_file;
  for (const std::string& file : arguments.files) {
    if (lower(file).ends_with(".ini")) {
      if (!job_file.empty())
        throw InputError(fmt::format("tune takes one job file, but has {} and {}", job_file, file));
      job_file = file;
    } else if (!settings.emplace("data", Given{file}).second) {
      throw InputError(
          fmt::format("tune takes one table, but has {} and {}", settings.at("data").text, file));
    }
  }
  const Design design = requested_design(job_file, settings, caller);
  if (!design.front().settings.contains("data"))
    throw InputError("no table; usage: mlpsweep tune DATA [--target COLUMN] -o RESULTS.h5");
  return make_model(
      plan_tuning(design, tune_options(arguments), requested_loader(arguments, design)), arguments,
      caller);
}

}  // namespace

Command tune_command() {
  return {
      .name = "tune",
      .usage = "DATA [JOB.ini] [--target COLUMN] [--key value]... -o RESULTS.h5 [--json]",
      .about = "Find the best model for a table, say how good it is, and store it.",
      .examples =
          "mlpsweep tune jobs/data/wine.csv -o wine.h5\nmlpsweep tune penguins.csv --target "
          "species --effort high -o penguins.h5 --json",
      .note =
          "The defaults below are those of `run`; `tune` has its own, which suit the table. A "
          "setting that\nyou give holds for every net. It takes no --shard and no random data.\n",
      .most_files = 2,
      .options = {output_option,
                  {"effort", "LEVEL", "How far to search: quick, normal (the default) or high."},
                  {"plain", "", "Keep to plain nets, which any library can rebuild."},
                  json_option},
      .settings = SettingFlags::all,
      .trains = true,
      .run = tune_table};
}

}  // namespace mlpsweep::cli
