#include <fmt/format.h>

#include "messages.hpp"
#include "mlpsweep/base/text.hpp"
#include "overview.hpp"
#include "request.hpp"

namespace mlpsweep::cli {
namespace {

Exit run(Arguments& arguments, Caller& caller) {
  Sweep sweep = requested_sweep(arguments, caller);
  std::vector<Unit> units = list_units(sweep);
  const std::string output = arguments.option(output_option.name);
  std::vector<std::string> derived_from;
  if (arguments.has(from_option.name)) derived_from.push_back(arguments.option(from_option.name));
  Study study(caller, sweep, output, derived_from);
  caller.say(fmt::format("{}\n{} of {}", describe_data(sweep.workload),
                         counted(std::ssize(units), "unit"),
                         counted(std::ssize(sweep.workload.configs), "config")));
  study.run(sweep.workload, std::move(units));
  const Exit status = conclude(study.finish(), caller);
  if (status == Exit::done) fmt::print("{}", overview_text(read_overview(output)));
  return status;
}

}  // namespace

Command run_command() {
  return {.name = "run",
          .usage = "[JOB.ini | --from RESULTS.h5] [--key value]... -o RESULTS.h5",
          .about =
              "Train a grid of nets. The same command resumes, and a larger grid runs only what is "
              "new.",
          .examples =
              "mlpsweep run --data jobs/data/iris.csv --trainer sgd --hidden 2..8 -o iris.h5\n"
              "mlpsweep run --data random:1000x10 --hidden 40..320x2 --rate 8..64x2 "
              "--rate-exponent 1 -o rates.h5\n"
              "mlpsweep run --from iris.h5 --seeds 20 -o iris.h5\n"
              "mpirun mlpsweep run jobs/shibata.ini --time-limit 4h -o shibata.h5",
          .most_files = 1,
          .options = {output_option, from_option},
          .settings = SettingFlags::all,
          .trains = true,
          .run = run};
}

}  // namespace mlpsweep::cli
