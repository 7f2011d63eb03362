#include "mlpsweep/store/lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <thread>

#include "mlpsweep/base/error.hpp"
#include "mlpsweep/base/machine.hpp"

namespace mlpsweep {
namespace {

// A rank 0 whose launcher was killed holds on for about a second.
constexpr double patience_seconds = 5;

// The last holder deletes the file, perhaps after we opened it.
bool is_still_named(int descriptor, const std::filesystem::path& path) {
  struct stat held {};
  struct stat named {};
  return fstat(descriptor, &held) == 0 && stat(path.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino;
}

}  // namespace

Lock::Lock(const std::filesystem::path& results) : path_(results.string() + ".lock") {
  for (const Stopwatch waited; waited.seconds() < patience_seconds;) {
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0)
      throw InputError(fmt::format("cannot write {}: {}", results.string(), std::strerror(errno)));
    const int fault = flock(descriptor_, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
    if (fault == 0 && is_still_named(descriptor_, path_)) return;
    close(descriptor_);
    if (fault != 0 && fault != EWOULDBLOCK) {
      throw InputError(fmt::format("cannot lock {}: {}; write to a file system that has locks",
                                   path_.string(), std::strerror(fault)));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  throw InputError(fmt::format("another job is writing {}; wait for it, or choose another output",
                               results.string()));
}

Lock::~Lock() {
  unlink(path_.c_str());
  close(descriptor_);
}

}  // namespace mlpsweep
