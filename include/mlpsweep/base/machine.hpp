#pragma once

#include <chrono>
#include <cstddef>
#include <string>

// What the operating system says of this process's surroundings.
namespace mlpsweep {

// The cores that this process may run on.
std::size_t allowed_cores();

// The least of physical memory, the control group's limit and the address-space limit, in bytes.
double memory_limit();

double peak_memory();  // The most that this process has held, in bytes.

// How many more bytes `ulimit -v` and `ulimit -d` let this process map, used or not.
double address_space_left();

// An environment variable; empty if it is not set.
std::string environment(const char* name);

std::string host_name();
std::string utc_now();  // ISO 8601.

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  void restart() { start_ = Clock::now(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace mlpsweep
