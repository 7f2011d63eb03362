#include "lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <cstring>
#include <fstream>
#include <random>

#include "mlpsweep/base/digest.hpp"
#include "mlpsweep/base/error.hpp"
#include "mlpsweep/base/text.hpp"
#include "parts.hpp"

namespace mlpsweep {
namespace {

constexpr std::chrono::milliseconds heartbeat_interval{500};
constexpr double dead_after_seconds = 4;
// How long to wait for the lock. A rank 0 whose launcher was killed keeps it for about a second.
constexpr double patience_seconds = 5;
constexpr std::string_view claim_extension = ".claim";

std::string first_line(const std::string& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

// Names the host, boot and process namespace. A process id means the same only where these are all
// equal.
std::string process_space() {
  std::error_code unreadable;
  return fmt::format(
      "{:016x}", digest(host_name() + first_line("/proc/sys/kernel/random/boot_id") +
                        std::filesystem::read_symlink("/proc/self/ns/pid", unreadable).string()));
}

// A claim is named SPACE-PROCESS-NONCE. A process in another space cannot be looked up, so it is
// found dead only when it stops touching its claim.
bool is_known_dead(const std::filesystem::path& claim) {
  const std::string name = claim.stem();
  const std::vector<std::string_view> words = split(name, '-');
  if (words.size() != 3 || words[0] != process_space()) return false;
  const int process = parse_whole<int>(words[1]).value_or(0);
  const bool is_zombie =
      first_line(fmt::format("/proc/{}/stat", process)).find(") Z ") != std::string::npos;
  return is_zombie || (kill(process, 0) != 0 && errno == ESRCH);
}

// Opening the file makes NFS ask its server, which stat alone does not.
std::int64_t last_touched(const std::filesystem::path& file) {
  close(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  std::error_code gone;
  return last_write_time(file, gone).time_since_epoch().count();
}

// The last holder deletes the file, perhaps after we opened it.
bool is_still_named(int descriptor, const std::string& path) {
  struct stat held {};
  struct stat named {};
  return fstat(descriptor, &held) == 0 && stat(path.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino;
}

[[noreturn]] void throw_unwritable(const std::filesystem::path& path) {
  throw InputError(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
}

}  // namespace

Lock::Lock(const std::filesystem::path& results)
    : results_(results),
      claim_(parts_folder(results) / fmt::format("{}-{}-{:08x}{}", process_space(), getpid(),
                                                 std::random_device()(), claim_extension)) {
  try {
    if (!acquire()) {
      throw InputError(fmt::format(
          "another job is writing {}; wait for it, or choose another output", results.string()));
    }
    heartbeat_ = std::jthread([this](const std::stop_token& released) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any never;
      while (!never.wait_for(lock, released, heartbeat_interval,
                             [&] { return released.stop_requested(); }))
        utimensat(AT_FDCWD, claim_.c_str(), nullptr, 0);
    });
  } catch (...) {
    release();
    throw;
  }
}

Lock::~Lock() { release(); }

void Lock::confirm() {
  if (exists(claim_) || acquire()) return;
  throw std::runtime_error(
      fmt::format("another job has taken over {}, and will keep the units that this one saved",
                  results_.string()));
}

// Two jobs that lay their claims at once both withdraw, and try again after different pauses.
bool Lock::acquire() {
  std::random_device chance;
  for (const Stopwatch waited; waited.seconds() < patience_seconds;) {
    if (take_kernel_lock() && !has_rival() && lay_claim()) {
      if (!has_rival()) return true;
      unlink(claim_.c_str());
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20 + chance() % 60));
  }
  return false;
}

// The lock is on a separate file, since one on the results would block readers and be lost at each
// rename. Only EWOULDBLOCK means that it is taken: a file system without locks gives another error,
// and the claim then works alone.
bool Lock::take_kernel_lock() {
  if (descriptor_ >= 0) return true;
  const std::string path = results_.string() + ".lock";
  descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throw_unwritable(results_);
  const bool is_taken = flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (!is_taken && is_still_named(descriptor_, path)) return true;
  close(std::exchange(descriptor_, -1));
  return false;
}

// False if a launch that was leaving has just deleted the folder.
bool Lock::lay_claim() {
  if (mkdir(claim_.parent_path().c_str(), 0777) != 0 && errno != EEXIST)
    throw_unwritable(claim_.parent_path());
  const int descriptor = open(claim_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0 && errno != ENOENT) throw_unwritable(claim_.parent_path());
  return close(descriptor) == 0;
}

// Nodes' clocks differ, so a claim's age is judged only by watching it.
bool Lock::has_rival() {
  bool found = false;
  std::error_code gone;
  for (const auto& entry : std::filesystem::directory_iterator(claim_.parent_path(), gone)) {
    const std::filesystem::path& claim = entry.path();
    if (claim.extension() != claim_extension || claim == claim_) continue;
    Sighting& seen = rivals_[claim];
    if (const std::int64_t touched = last_touched(claim); touched != seen.touched) seen = {touched};
    if (is_known_dead(claim) || seen.since_change.seconds() > dead_after_seconds) {
      unlink(claim.c_str());
    } else {
      found = true;
    }
  }
  return found;
}

void Lock::release() {
  unlink(claim_.c_str());
  rmdir(claim_.parent_path().c_str());  // Only if it is empty.
  if (descriptor_ < 0) return;
  unlink((results_.string() + ".lock").c_str());
  close(descriptor_);
}

}  // namespace mlpsweep
