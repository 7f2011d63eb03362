#include "mlpsweep/base/machine.hpp"

#include <fmt/chrono.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <thread>

namespace mlpsweep {
namespace {

// A limit can stand on any ancestor of this process's group: SLURM puts it on the job, not the
// task. A line of /proc/self/cgroup is "0::/path" in version 2, and "N:memory:/path" in version 1.
double control_group_limit() {
  double least = std::numeric_limits<double>::infinity();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::string root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    const char* file = unified ? "/memory.max" : "/memory.limit_in_bytes";
    for (std::filesystem::path group = line.substr(line.find('/'));; group = group.parent_path()) {
      if (double limit = 0; std::ifstream(root + group.string() + file) >> limit) {
        least = std::min(least, limit);
      }
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

double bytes_in_status(std::string_view heading) {
  std::ifstream status("/proc/self/status");
  double kilobytes = 0;
  for (std::string word; status >> word;) {
    if (word == heading) status >> kilobytes;
  }
  return 1024 * kilobytes;
}

}  // namespace

std::size_t allowed_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return std::thread::hardware_concurrency();
  return static_cast<std::size_t>(CPU_COUNT(&cores));
}

double memory_limit() {
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  const double physical =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  return std::min({physical, static_cast<double>(address_space.rlim_cur), control_group_limit()});
}

double peak_memory() { return bytes_in_status("VmHWM:"); }

double address_space_left() {
  double left = std::numeric_limits<double>::infinity();
  for (const auto& [resource, heading] :
       {std::pair{RLIMIT_AS, "VmSize:"}, std::pair{RLIMIT_DATA, "VmData:"}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    left = std::min(left, static_cast<double>(limit.rlim_cur) - bytes_in_status(heading));
  }
  return left;
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

std::string utc_now() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

}  // namespace mlpsweep
