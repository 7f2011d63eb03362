#pragma once

#include <filesystem>

namespace mlpsweep {

// The kernel's lock on RESULTS.lock, which a dead job therefore never holds. It is a file apart,
// since a lock on the results would block readers and be lost at each rename.
class Lock {
 public:
  explicit Lock(const std::filesystem::path& results);  // Throws InputError.
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock();

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace mlpsweep
