#include "mlpsweep/study/resources.hpp"

#include <fmt/format.h>

#include "mlpsweep/base/text.hpp"
#include "mlpsweep/study/plan.hpp"

namespace mlpsweep {

size_t choose_threads(const Cluster& cluster, const Sweep& sweep) {
  const Footprint need = footprint(sweep.job, {});
  const double fitting = (memory_limit() - need.table_bytes) / need.worker_bytes;
  auto threads = static_cast<size_t>(sweep.launch.threads);
  if (threads == 0) {
    threads =
        cluster.has_launcher()
            ? 1
            : static_cast<size_t>(std::clamp(fitting, 1.0, static_cast<double>(allowed_cores())));
  }
  const size_t workers = threads * static_cast<size_t>(cluster.ranks_on_node());
  if (static_cast<double>(workers) <= fitting) return threads;
  const Config& config = *need.largest;
  throw InputError(fmt::format(
      "the largest unit ({} with {} inputs, {} hidden, {} outputs) needs {} of memory, and there "
      "is {} for {}; use {}",
      config.trainer, config.inputs, config.hidden, config.outputs, bytes_text(need.worker_bytes),
      bytes_text(memory_limit()), counted(static_cast<long long>(workers), "worker"),
      fitting >= 1 ? "fewer ranks or threads on a node" : "a smaller net, or less trace"));
}

void check_space(const Job& job, std::span<const Unit> units, const Output& output,
                 const std::function<void(const std::string&)>& say) {
  // A merge holds its inputs and its result at once.
  const Footprint need = footprint(job, units);
  const double least = output.bytes() + 2 * need.least_file_bytes;
  const double most = output.bytes() + 2 * need.file_bytes;
  const double free = output.free_bytes();
  if (least > free) {
    throw InputError(
        fmt::format("{} needs {} of free space while it is written, and there is {}; make room, or "
                    "use less trace",
                    output.path().string(), bytes_text(least), bytes_text(free)));
  }
  if (most > free)
    say(fmt::format("Long runs could need {} of space, and {} is free.", bytes_text(most),
                    bytes_text(free)));
}

}  // namespace mlpsweep
