#include "access.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>

#include "mlpsweep/base/text.hpp"

namespace mlpsweep {
namespace {

constexpr const char* control_list = "system.posix_acl_access";

// The calls for extended attributes give the size that they need when they get no buffer.
std::string read_sized(const auto& read) {
  std::string bytes(static_cast<size_t>(std::max<ssize_t>(0, read(nullptr, 0))), '\0');
  bytes.resize(static_cast<size_t>(std::max<ssize_t>(0, read(bytes.data(), bytes.size()))));
  return bytes;
}

}  // namespace

std::optional<Access> Access::of(const std::filesystem::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return std::nullopt;
  Access access{status.st_mode & ACCESSPERMS, status.st_uid, status.st_gid};
  const std::string names =
      read_sized([&](char* to, size_t size) { return listxattr(file.c_str(), to, size); });
  for (const std::string_view piece : split(names, '\0')) {
    const std::string name(piece);
    // Those under `security.` and `trusted.` describe the old file's bytes or their place on disk.
    if (!name.starts_with("user.") && !name.starts_with("system.")) continue;
    access.extended_attributes[name] = read_sized(
        [&](char* to, size_t size) { return getxattr(file.c_str(), name.c_str(), to, size); });
  }
  return access;
}

// If a file has an access control list, its group bits limit everyone whom the list names. Clearing
// those bits therefore shuts them out too.
void Access::narrow_to(const Access& source) {
  constexpr mode_t everyone_reads = S_IRGRP | S_IROTH;
  if ((source.mode & everyone_reads) == everyone_reads) return;
  const auto list_of = [](const Access& access) {
    const auto found = access.extended_attributes.find(control_list);
    return found == access.extended_attributes.end() ? "" : found->second;
  };
  const bool same_people = group == source.group && list_of(*this) == list_of(source);
  mode &= same_people && (source.mode & S_IRGRP) != 0 ? S_IRWXU | S_IRWXG : S_IRWXU;
}

void Access::give_to(const std::filesystem::path& file) const {
  const char* name = file.c_str();
  const bool has_group =
      chown(name, owner, group) == 0 || chown(name, static_cast<uid_t>(-1), group) == 0;
  removexattr(name, control_list);  // The folder may have given it one.
  for (const auto& [key, value] : extended_attributes)
    setxattr(name, key.c_str(), value.data(), value.size(), 0);
  // If the file could not be given its group, the group that it has gets no more rights than
  // everyone has.
  chmod(name, has_group ? mode : mode & (S_IRWXU | S_IRWXO | (mode & S_IRWXO) << 3));
}

}  // namespace mlpsweep
