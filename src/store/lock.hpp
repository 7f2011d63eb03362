#pragma once

#include <filesystem>
#include <map>
#include <thread>

#include "mlpsweep/base/machine.hpp"

namespace mlpsweep {

// Keeps a second launch from writing the same results file, and is never held by a dead one.
//
// The kernel's lock on RESULTS.lock is enough where it works, but on many cluster file systems it
// holds only within a node, or not at all. So a launch also lays a claim: an empty file among the
// parts, which it touches twice a second. It goes on only if it then sees no other living claim.
class Lock {
 public:
  explicit Lock(const std::filesystem::path& results);  // Throws InputError.
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock();

  const std::filesystem::path& claim() const { return claim_; }

  // A launch that has been suspended may have been taken for dead, and must then claim the file
  // anew. Throws if another launch has it now.
  void confirm();

 private:
  struct Sighting {
    std::int64_t touched = 0;
    Stopwatch since_change;
  };

  bool acquire();
  bool take_kernel_lock();
  bool lay_claim();
  bool has_rival();
  void release();

  std::filesystem::path results_;
  std::filesystem::path claim_;
  int descriptor_ = -1;
  std::map<std::filesystem::path, Sighting> rivals_;
  std::jthread heartbeat_;
};

}  // namespace mlpsweep
