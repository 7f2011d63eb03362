#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>

#include "command.hpp"
#include "mlpsweep/base/text.hpp"

namespace mlpsweep::cli {
namespace {

Exit merge(Arguments& arguments, Caller& caller) {
  // All inputs are open at once, and the usual soft limit is about a thousand.
  rlimit open_files{};
  getrlimit(RLIMIT_NOFILE, &open_files);
  open_files.rlim_cur = open_files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &open_files);

  std::vector<Reader> inputs;
  InputErrors errors;
  for (const std::string& path : arguments.files) {
    errors.attempt([&] { std::ranges::move(open_results(path), std::back_inserter(inputs)); });
  }
  errors.throw_if_any();
  const std::string path = arguments.option(output_option.name);
  const auto nets =
      std::ranges::count_if(inputs, [](const Reader& file) { return file.answer().has_value(); });
  const size_t units = Output(path).merge_all(std::move(inputs), {}, [] {});
  caller.say(fmt::format("{} holds {}.", path, counted(static_cast<long long>(units), "unit")));
  if (nets > 0) {
    caller.say(fmt::format("A file has room for one net from `tune`, and this one has that for {}.",
                           Reader(path).answer()->selection.data));
  }
  return Exit::done;
}

}  // namespace

Command merge_command() {
  return {.name = "merge",
          .usage = "A.h5 B.h5... -o ALL.h5",
          .about = "Gather results files into one that holds each unit once.",
          .examples = "mlpsweep merge shard-*.h5 -o all.h5",
          .least_files = 1,
          .most_files = SIZE_MAX,
          .options = {output_option},
          .run = merge};
}

}  // namespace mlpsweep::cli
