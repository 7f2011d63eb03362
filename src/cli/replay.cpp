#include "mlpsweep/study/replay.hpp"

#include <fmt/format.h>

#include "messages.hpp"
#include "mlpsweep/base/text.hpp"

namespace mlpsweep::cli {
namespace {

std::int64_t parse_id(const std::string& text) {
  if (const std::optional<std::int64_t> id = parse_whole<std::int64_t>(text)) return *id;
  throw InputError(fmt::format("--id: \"{}\" is not a whole number from /runs/id", text));
}

Exit replay(Arguments& arguments, Caller& caller) {
  Replay found = find_replay(arguments.files.front(), parse_id(arguments.option("id")),
                             arguments.option("data"));
  const std::string output = arguments.option(output_option.name);
  Study study(caller, found.sweep, output, arguments.files);
  const std::optional<RunRow> kept = find_run(output, found.stored.id);
  study.run(found.sweep.workload, {found.unit}, [&](const Result& result) {
    const RunRow& run = result.run;
    if (kept && !is_same_outcome(run, *kept)) {
      throw InputError(fmt::format(
          "{} holds this unit as another build or CPU rounded it, and is left as it is; choose "
          "another output",
          output));
    }
    fmt::print("{}, seed {}: {} after {} epochs, {}\n",
               short_name(found.sweep.workload.configs.front()), run.seed, name_of(run.stop),
               run.epochs,
               is_same_outcome(run, found.stored)
                   ? "exactly as stored"
                   : "not as stored: another build or CPU rounds differently");
  });
  return conclude(study.finish(), caller);
}

}  // namespace

Command replay_command() {
  return {.name = "replay",
          .usage = "RESULTS.h5 --id ID -o ONE.h5",
          .about = "Run one stored unit again, with trace = full.",
          .examples = "mlpsweep replay iris.h5 --id 4182736450192837465 -o one.h5",
          .least_files = 1,
          .most_files = 1,
          .options = {{"id", "ID", "The unit's entry in /runs/id.", true},
                      output_option,
                      {"data", "FILE", "Where the unit's table is now, if it has moved."}},
          .trains = true,
          .run = replay};
}

}  // namespace mlpsweep::cli
