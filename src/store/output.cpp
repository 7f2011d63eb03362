#include "mlpsweep/store/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <future>

#include "mlpsweep/h5/file.hpp"
#include "parts.hpp"

namespace mlpsweep {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view unfinished = ".unfinished";

// Through any link, so that the rename replaces the file and two names share one lock.
fs::path checked_path(const std::string& given) {
  std::error_code fault;
  fs::path path = weakly_canonical(fs::absolute(given), fault);
  if (!fault && !exists(path, fault) && !fault) return path;
  if (!fault && access(path.c_str(), W_OK) != 0) fault.assign(errno, std::generic_category());
  if (fault) throw InputError(fmt::format("cannot write {}: {}", given, fault.message()));
  try {
    if (!is_regular_file(path)) throw InputError(fmt::format("{}: not a plain file", given));
    const Reader results(given);
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("{}; it will not be overwritten, so choose another output", error.what()));
  }
  return path;
}

// Runs a long system call on another thread, and ticks meanwhile.
template <class Work>
auto while_ticking(const Tick& tick, Work work) {
  std::future done = std::async(std::launch::async, work);
  while (done.wait_for(std::chrono::milliseconds(2)) != std::future_status::ready) tick();
  return done.get();
}

void force_to_disk(const fs::path& path, const Tick& tick) {
  while_ticking(tick, [&] {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    const int fault = fsync(descriptor) == 0 ? 0 : errno;
    close(descriptor);
    // Some file systems cannot do this for a folder.
    if (fault != 0 && !is_directory(path))
      throw std::system_error(fault, std::generic_category(), "cannot write " + path.string());
  });
}

}  // namespace

Output::Output(const std::string& path)
    : path_(checked_path(path)), lock_(path_), folder_(parts_folder(path_)) {
  std::error_code fault;
  create_directory(folder_, fault);
  if (fault) throw InputError(fmt::format("cannot make {}: {}", folder_.string(), fault.message()));
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (entry.path().extension() == unfinished) remove(entry.path());
  }
  open_sound(parts(), [] {});
}

Output::~Output() {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored)) {
    if (entry.path().extension() == unfinished) remove(entry.path(), ignored);
  }
  remove(folder_, ignored);  // Only if it is empty.
}

std::vector<fs::path> Output::parts() const { return list_parts(path_); }

double Output::bytes() const {
  std::uintmax_t total = exists(path_) ? file_size(path_) : 0;
  for (const fs::path& part : parts()) total += file_size(part);
  return static_cast<double>(total);
}

double Output::free_bytes() const { return static_cast<double>(space(folder_).available); }

fs::path Output::add_part(const Fill& fill) {
  const fs::path file = write(fill);
  fs::path part = folder_ / part_name(file);
  rename(file, part);
  return part;
}

void Output::create(const Fill& fill) { rename(write(fill), path_); }

fs::path Output::merge_parts(const std::vector<fs::path>& parts, const Tick& tick) {
  const fs::path file =
      write([&](const h5::File& to) { Merge(open_sound(parts, tick), tick).write(to, {}); });
  fs::path merged = folder_ / while_ticking(tick, [&] { return part_name(file); });
  force_to_disk(file, tick);
  rename(file, merged);
  force_to_disk(folder_, tick);
  for (const fs::path& part : parts) {
    if (part != merged) remove(part);
  }
  return merged;
}

size_t Output::merge_all(std::vector<Reader> others, const std::optional<Answer>& answer,
                         const Tick& tick) {
  const std::vector<fs::path> merged = parts();
  std::vector<Reader> readers = open_sound(merged, tick);
  if (exists(path_)) readers.emplace(readers.begin(), path_);
  std::ranges::move(others, std::back_inserter(readers));
  Merge merge(std::move(readers), tick);
  const fs::path file =
      write([&](const h5::File& to) { merge.write(to, answer ? answer : merge.answer()); });
  force_to_disk(file, tick);
  rename(file, path_);
  force_to_disk(path_.parent_path(), tick);
  for (const fs::path& part : merged) remove(part);
  return merge.size();
}

std::vector<Reader> Output::open_sound(const std::vector<fs::path>& parts, const Tick& tick) {
  std::vector<Reader> readers;
  for (const fs::path& part : parts) {
    if (access(part.c_str(), R_OK) != 0 && errno == EACCES) {
      throw InputError(fmt::format("{}: {}", part.string(), std::strerror(EACCES)));
    }
    if (while_ticking(tick, [&] { return is_sound(part); })) {
      readers.emplace_back(part);
    } else {
      remove(part);
      ++damaged_parts_;
    }
  }
  return readers;
}

fs::path Output::write(const Fill& fill) {
  fs::path temporary = folder_ / fmt::format("{}{}", ++files_written_, unfinished);
  try {
    h5::File file = h5::File::create(temporary);
    // A file that its owner has made private stays so.
    if (std::error_code unsupported; exists(path_))
      permissions(temporary, status(path_).permissions(), unsupported);
    fill(file);
    file.close();
  } catch (const h5::Error& error) {
    throw std::runtime_error(fmt::format(
        "cannot write {}: {}. What was saved is safe: make room, and run the same command again",
        path_.string(), error.what()));
  }
  return temporary;
}

}  // namespace mlpsweep
