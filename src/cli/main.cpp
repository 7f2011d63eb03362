#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "arguments.hpp"
#include "help.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/kernels/cpu.hpp"
#include "mlpsweep/mpi/mpi_cluster.hpp"
#include "mlpsweep/study/version.hpp"
#include "progress.hpp"
#include "signals.hpp"
#include "startup.hpp"

namespace mlpsweep::cli {
namespace {

using Words = std::vector<std::string>;

const std::vector<Command>& commands() {
  static const std::vector<Command> all{
      run_command(),  plan_command(), summary_command(), merge_command(), replay_command(),
      tune_command(), fit_command(),  predict_command(), score_command(), settings_command()};
  return all;
}

const Command* find_command(const Words& words) {
  const auto found =
      std::ranges::find(commands(), words.size() < 2 ? "" : words[1], &Command::name);
  return found == commands().end() ? nullptr : &*found;
}

Exit without_command(const Words& words, const Placement& placement) {
  if (words.size() < 2) throw InputError(std::string(trim(program_help(commands()))));
  if (words[1] == "--help" || words[1] == "-h" || words[1] == "help") {
    const Command* about = find_command({words.begin() + 1, words.end()});
    fmt::print("{}", about == nullptr ? program_help(commands()) : command_help(*about));
  } else if (words[1] == "--version") {
    fmt::print("mlpsweep {}{}\n{}\nKernels: {}\n", version,
               commit.empty() ? "" : fmt::format(" ({})", commit), libraries(placement),
               kernel_names());
  } else {
    std::vector<std::string_view> names;
    for (const Command& command : commands()) names.push_back(command.name);
    throw InputError(fmt::format("\"{}\" is not a command{}\nThe commands are {}.", words[1],
                                 suggestion(words[1], names), fmt::join(names, ", ")));
  }
  return Exit::done;
}

Exit lead(const Words& words, Cluster& cluster, const Stopwatch& since_start,
          ProgressLine& progress) {
  const Command* command = find_command(words);
  if (command == nullptr) return without_command(words, cluster.placement());
  Arguments arguments = parse_arguments(*command, {words.begin() + 2, words.end()});
  if (arguments.help) {
    fmt::print("{}", command_help(*command));
    return Exit::done;
  }
  Caller caller{.cluster = cluster, .since_start = since_start, .should_stop = stop_was_signalled};
  for (const std::string& word : words)
    caller.command += (caller.command.empty() ? "" : " ") + shell_word(word);
  caller.show = [&](const Progress& now) { progress.show(now); };
  caller.say = [&](const std::string& text) {
    progress.clear();
    std::fputs((without_controls(text) + '\n').c_str(),
               stderr);  // A log that cannot be written must not stop a sweep.
  };
  return command->run(arguments, caller);
}

Exit start(const Words& words, std::optional<MpiCluster>& cluster) {
  const Stopwatch since_start;
  ProgressLine progress;
  const auto fail = [&](std::string_view message, Exit status) {
    progress.clear();
    std::fputs((without_controls(message) + '\n').c_str(), stderr);
    if (cluster && cluster->placement().rank != 0) cluster->abandon();
    return status;
  };
  try {
    if (cluster.emplace().placement().rank != 0) {
      serve_rounds(*cluster, stop_was_signalled);
      return Exit::done;
    }
    const Exit status = lead(words, *cluster, since_start, progress);
    if (std::fflush(stdout) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
    return status;
  } catch (const InputError& error) {
    return fail(error.what(), Exit::bad_input);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", Exit::failure);
  } catch (const std::exception& error) {
    return fail(error.what(), Exit::failure);
  }
}

}  // namespace
}  // namespace mlpsweep::cli

int main(int argc, char** argv) {
  using namespace mlpsweep;
  cli::prepare_process();
  const cli::Words words(argv, argv + argc);
  const cli::Command* command = cli::find_command(words);
  if (command != nullptr && command->trains) cli::catch_stop_signals();
  std::optional<MpiCluster> cluster;
  const auto status = static_cast<int>(cli::start(words, cluster));
  if (cluster) cluster->leave(status);
  return status;
}
