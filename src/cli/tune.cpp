#include "mlpsweep/study/tune.hpp"

#include <fmt/format.h>

#include "answer.hpp"
#include "messages.hpp"
#include "mlpsweep/base/text.hpp"
#include "request.hpp"

namespace mlpsweep::cli {
namespace {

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
  Sweep sweep = make_tuning_sweep(design);
  Study study(caller, sweep, arguments.option(output_option.name));
  caller.say(describe_data(sweep.job));
  if (const std::optional<Answer> old = study.stored_answer()) {
    caller.say(
        fmt::format("The net that this file holds, for {}, will be replaced; its units stay.",
                    old->selection.data));
  }
  const std::optional<Answer> answer = tune(study, sweep);
  const Exit status = conclude(study.finish(answer), caller);
  if (answer)
    fmt::print("{}", arguments.has("json") ? json_text(answer->selection)
                                           : screen_text(answer->selection));
  return status;
}

}  // namespace

Command tune_command() {
  return {.name = "tune",
          .usage = "DATA [JOB.ini] [--target COLUMN] [--key value]... -o RESULTS.h5 [--json]",
          .about = "Choose a width and a rate for a table, score the choice, and store the net.",
          .examples =
              "mlpsweep tune jobs/data/wine.csv -o wine.h5\nmlpsweep tune penguins.csv --target "
              "species --layers 1,2 -o penguins.h5 --json",
          .note =
              "The defaults below are those of `run`. `tune` has --split cv5, --seeds 1, --hidden "
              "4..128x2 and\n"
              "--precision float32, and picks rates, decays, batch, epochs, patience and project "
              "for the table.\n"
              "It takes no --shard and no random data.\n",
          .most_files = 2,
          .options = {output_option, {"json", "", "Print the answer as JSON."}},
          .settings = Takes::all,
          .trains = true,
          .run = tune_table};
}

}  // namespace mlpsweep::cli
