#include "mlpsweep/study/resources.hpp"

#include <fmt/format.h>

#include "mlpsweep/base/text.hpp"
#include "mlpsweep/kernels/cpu.hpp"
#include "mlpsweep/study/footprint.hpp"

namespace mlpsweep {
namespace {

// A thread's stack, its arena in the C library's allocator, and its buffer in OpenBLAS.
constexpr double addresses_of_a_thread = (8 + 64) * (1 << 20) + blas_buffer_bytes;

// One worker may always try, since a unit that runs out of memory is recorded as such.
double threads_with_addresses(double room, const Footprint& need) {
  return std::max(room > addresses_of_a_thread ? 1.0 : 0.0,
                  std::floor(room / (addresses_of_a_thread + need.worker_bytes)));
}

}  // namespace

size_t choose_threads(const Placement& placement, const LaunchOptions& options,
                      const Workload& workload, const MemoryLimits& limits) {
  const double memory = limits.memory;
  const Footprint need = footprint(workload, {});
  const double fitting = need.largest ? (memory - need.table_bytes) / need.worker_bytes : INFINITY;
  const double addressable = threads_with_addresses(limits.address_space, need);
  auto threads = static_cast<size_t>(options.threads);
  if (threads == 0) {
    const size_t cores = placement.cores_per_rank > 0 ? placement.cores_per_rank : allowed_cores();
    threads = static_cast<size_t>(std::clamp(
        std::min(addressable, fitting / placement.ranks_on_node), 1.0, static_cast<double>(cores)));
  }
  if (static_cast<double>(threads) > addressable) {
    throw InputError(fmt::format(
        "ulimit leaves {} of address space, and each of {} needs {}; raise the limit{}",
        bytes_text(limits.address_space), counted(static_cast<long long>(threads), "worker"),
        bytes_text(addresses_of_a_thread + need.worker_bytes),
        addressable > 0 ? fmt::format(", or use --threads {}", addressable) : ""));
  }
  const size_t workers = threads * static_cast<size_t>(placement.ranks_on_node);
  if (static_cast<double>(workers) <= fitting) return threads;
  const Config& config = *need.largest;
  throw InputError(fmt::format(
      "the largest unit ({} with {} inputs, {} hidden, {} outputs) needs {} of memory, and there "
      "is {} for {}; use {}",
      config.trainer, config.inputs, config.hidden, config.outputs, bytes_text(need.worker_bytes),
      bytes_text(memory), counted(static_cast<long long>(workers), "worker"),
      fitting >= 1 ? "fewer ranks or threads on a node" : "a smaller net, or less trace"));
}

std::string check_space(const Workload& workload, std::span<const Unit> units,
                        const Output& output) {
  // A merge holds its inputs and its result at once.
  const Footprint need = footprint(workload, units);
  const double least = output.bytes() + 2 * need.least_file_bytes;
  const double most = output.bytes() + 2 * need.file_bytes;
  const double free = output.free_bytes();
  if (least > free) {
    throw InputError(
        fmt::format("{} needs {} of free space while it is written, and there is {}; make room, or "
                    "use less trace",
                    output.path().string(), bytes_text(least), bytes_text(free)));
  }
  if (most <= free) return {};
  return fmt::format("Long runs could need {} of space, and {} is free.", bytes_text(most),
                     bytes_text(free));
}

std::string check_kernels(const Launch& launch, std::span<const Reader> files) {
  for (const Reader& file : files) {
    for (const Launch& earlier : file.catalog().launches) {
      if (earlier.units_run == 0 || earlier.kernels == launch.kernels) continue;
      return fmt::format(
          "{} has units from other kernels ({}) than this launch's ({}), which round differently. "
          "It will hold both kinds; /runs/launch tells them apart.",
          files.front().path(), earlier.kernels, launch.kernels);
    }
  }
  return {};
}

}  // namespace mlpsweep
