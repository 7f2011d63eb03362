#include "mlpsweep/store/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <future>

#include "mlpsweep/h5/file.hpp"
#include "parts.hpp"
#include "seal.hpp"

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

// On another thread, since it can take seconds.
void force_to_disk(const fs::path& path, const Tick& tick) {
  std::future done = std::async(std::launch::async, [&] {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    const int fault = fsync(descriptor) == 0 ? 0 : errno;
    close(descriptor);
    // Some file systems cannot do this for a folder.
    if (fault != 0 && !is_directory(path))
      throw std::system_error(fault, std::generic_category(), "cannot write " + path.string());
  });
  while (done.wait_for(std::chrono::milliseconds(2)) != std::future_status::ready) tick();
  done.get();
}

// Once this returns, `name` is the whole file even if the power fails.
void publish(const fs::path& file, const fs::path& name, const Tick& tick) {
  force_to_disk(file, tick);
  rename(file, name);
  force_to_disk(name.parent_path(), tick);
}

fs::path as_part(fs::path file) { return file.replace_extension(part_extension); }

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

// Not forced to disk: the seal tells if it got there, and only a second's work is in it.
fs::path Output::add_part(const Fill& fill) {
  const fs::path file = write(fill, [] {});
  rename(file, as_part(file));
  return as_part(file);
}

void Output::create(const Fill& fill) {
  publish(write(fill, [] {}), path_, [] {});
}

fs::path Output::merge_parts(const std::vector<fs::path>& parts, const Tick& tick) {
  Merge merge(open_sound(parts, tick), tick);
  const fs::path file = write([&](const h5::File& to) { merge.write(to, {}); }, tick);
  publish(file, as_part(file), tick);
  for (const fs::path& part : parts) remove(part);
  return as_part(file);
}

size_t Output::merge_all(std::vector<Reader> others, const std::optional<Answer>& answer,
                         const Tick& tick) {
  const std::vector<fs::path> merged = parts();
  std::vector<Reader> readers = open_sound(merged, tick);
  if (exists(path_)) readers.insert(readers.begin(), Reader(path_, tick));
  std::ranges::move(others, std::back_inserter(readers));
  Merge merge(std::move(readers), tick);
  const auto fill = [&](const h5::File& to) { merge.write(to, answer ? answer : merge.answer()); };
  publish(write(fill, tick), path_, tick);
  for (const fs::path& part : merged) remove(part);
  return merge.size();
}

std::vector<Reader> Output::open_sound(const std::vector<fs::path>& parts, const Tick& tick) {
  std::vector<Reader> readers;
  for (const fs::path& part : parts) {
    try {
      readers.emplace_back(part, tick);
    } catch (const BrokenSeal&) {
      remove(part);
      ++damaged_parts_;
    }
    tick();
  }
  return readers;
}

fs::path Output::write(const Fill& fill, const Tick& tick) {
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  fs::path temporary = folder_ / fmt::format("{}-{}{}", now, ++files_written_, unfinished);
  const auto refusal = [&](const std::exception& error) {
    return std::runtime_error(fmt::format(
        "cannot write {}: {}. What was saved is safe: make room, and run the same command again",
        path_.string(), error.what()));
  };
  try {
    h5::File file = h5::File::create(temporary);
    // A file that its owner has made private stays so.
    if (std::error_code unsupported; exists(path_))
      permissions(temporary, status(path_).permissions(), unsupported);
    fill(file);
    file.close();
    add_seal(temporary, tick);
  } catch (const h5::Error& error) {
    throw refusal(error);
  } catch (const std::system_error& error) {
    throw refusal(error);
  }
  return temporary;
}

}  // namespace mlpsweep
