#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace mlpsweep {

// Who may read and write a file.
struct Access {
  mode_t mode = 0;
  uid_t owner = 0;
  gid_t group = 0;
  std::map<std::string, std::string> extended_attributes;  // An access control list is one.

  static std::optional<Access> of(const std::filesystem::path& file);

  // Shuts out those who may not read `source`.
  void narrow_to(const Access& source);

  // Does as much as the file system and the user's rights allow, and never lets more people in.
  void give_to(const std::filesystem::path& file) const;
};

}  // namespace mlpsweep
