#include <fmt/format.h>

#include "command.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/store/gather.hpp"

namespace mlpsweep::cli {
namespace {

Exit merge(Arguments& arguments, Caller& caller) {
  const std::string path = arguments.option(output_option.name);
  const Gathered gathered = gather(arguments.files, path);
  caller.say(
      fmt::format("{} holds {}.", path, counted(static_cast<long long>(gathered.units), "unit")));
  for (const std::string& notice : gathered.notices) caller.say(notice);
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
