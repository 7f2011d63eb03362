#include "messages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "mlpsweep/base/text.hpp"

namespace mlpsweep::cli {
namespace {

constexpr size_t most_named = 10;

std::string units(size_t count) { return counted(static_cast<long long>(count), "unit"); }

void name_too_long(const Outcome& outcome, const Caller& caller) {
  if (outcome.too_long.empty()) return;
  caller.say(fmt::format(
      "Units of {} would never fit in this time limit, since a unit has no checkpoints:",
      counted(std::ssize(outcome.too_long), "config")));
  for (const auto& [config, seconds] :
       std::span(outcome.too_long).last(std::min(most_named, outcome.too_long.size()))) {
    caller.say(fmt::format("  {}: about {} each", short_name(config), duration_text(seconds)));
  }
}

std::string_view reason_text(Ending ending) {
  if (ending == Ending::stop_request) return "on a signal";
  return ending == Ending::silent_rank ? "because a rank did not answer," : "for the time limit";
}

}  // namespace

std::string describe_data(const Workload& workload) {
  std::vector<std::string> texts;
  for (const Source& source : workload.sources) {
    const std::string_view columns = trim(source.dataset.columns);
    texts.push_back(source.dataset.is_random() ? std::string(columns)
                                               : fmt::format("{}: {}", source.table.path, columns));
  }
  return fmt::format("{}", fmt::join(texts, "\n"));
}

std::string short_name(const Config& config) {
  return fmt::format("{} on {} inputs and {} outputs, hidden {}{}", config.trainer, config.inputs,
                     config.outputs,
                     config.widths.empty() ? std::to_string(config.hidden) : config.widths,
                     std::isnan(config.rate) ? "" : fmt::format(", rate {}", config.rate));
}

Exit conclude(const Outcome& outcome, const Caller& caller) {
  const size_t unrun = outcome.ending == Ending::units_missing ? 0 : outcome.left;
  const size_t before = outcome.planned - outcome.run - unrun;
  std::string text =
      fmt::format("Ran {} in {}", units(outcome.run), duration_text(caller.since_start.seconds()));
  if (outcome.run > 0) {
    text += fmt::format(" on {}, {:.0f}% busy",
                        counted(static_cast<long long>(outcome.workers), "worker"),
                        100 * outcome.busy_seconds /
                            (outcome.round_seconds * static_cast<double>(outcome.workers)));
  }
  caller.say(before == 0 ? text + "."
                         : fmt::format("{}; {} had been done already.", text, units(before)));
  if (outcome.failed > 0) {
    caller.say(fmt::format("{} failed ({}); the same command tries them again.",
                           units(outcome.failed), outcome.failures));
  }
  if (outcome.ending == Ending::complete)
    return outcome.failed > 0 && outcome.failed == outcome.planned ? Exit::failure : Exit::done;
  // slurm/sweep.sbatch looks for these words. Units that fail in every launch are no progress.
  const bool is_stuck = outcome.run == outcome.failed;
  if (is_stuck) caller.say("This launch made no progress.");
  name_too_long(outcome, caller);
  if (outcome.ending == Ending::units_missing) {
    caller.say(fmt::format(
        "The results file lacks {}: it or its parts were moved, deleted or damaged during the run. "
        "The rest is saved; run the same command again to go on.",
        units(outcome.left)));
    return Exit::work_left;
  }
  caller.say(fmt::format(
      "Stopped {} with {} left. Finished work is saved; run the same command again to go on{}.",
      reason_text(outcome.ending), outcome.left > 0 ? units(outcome.left) : "the last merge",
      is_stuck && outcome.ending == Ending::time_limit ? ", with a longer time limit" : ""));
  return Exit::work_left;
}

}  // namespace mlpsweep::cli
