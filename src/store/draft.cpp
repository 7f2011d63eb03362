#include "draft.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <random>

#include "parts.hpp"
#include "seal.hpp"

namespace mlpsweep {
namespace {

std::filesystem::path make_empty_draft(const std::filesystem::path& folder) {
  create_directory(folder);  // The user may have deleted it.
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  std::filesystem::path path =
      folder / fmt::format("{}-{:08x}{}", now, std::random_device()(), draft_extension);
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category());
  close(descriptor);
  return path;
}

int force_to_disk(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int fault = fsync(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  return fault;
}

}  // namespace

Draft::Draft(const std::filesystem::path& folder)
    : path_(make_empty_draft(folder)), file_(h5::File::create(path_)) {}

Draft::~Draft() { unlink(path_.c_str()); }

std::filesystem::path Draft::name_as_part() const {
  return std::filesystem::path(path_).replace_extension(part_extension);
}

void Draft::close() {
  file_.close();
  add_seal(path_);
}

Steps Draft::close_and_force_to_disk() {
  file_.close();
  const auto finish = [this] {
    add_seal(path_);
    if (const int fault = force_to_disk(path_); fault != 0)
      throw std::system_error(fault, std::generic_category());
  };
  co_yield in_background(finish);
}

void Draft::publish(const std::filesystem::path& name, const Access& access) const {
  access.give_to(path_);
  rename(path_, name);
}

// Some file systems cannot do this for a folder, so a failure is passed over.
Steps force_names_to_disk(std::filesystem::path folder) {
  return in_background([folder = std::move(folder)] { force_to_disk(folder); });
}

}  // namespace mlpsweep
