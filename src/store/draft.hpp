#pragma once

#include <filesystem>
#include <optional>

#include "access.hpp"
#include "mlpsweep/base/steps.hpp"
#include "mlpsweep/h5/file.hpp"

namespace mlpsweep {

inline constexpr std::string_view draft_extension = ".unfinished";

// A new file under a temporary name, which only its owner can read. An HDF5 file that is open for
// writing does not survive a kill, so it gets its real name only once it is closed and sealed. A
// draft that never does is deleted.
class Draft {
 public:
  explicit Draft(const std::filesystem::path& folder);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path name_as_part() const;
  const h5::File& file() const { return file_; }

  // Everything in the file must have been closed.
  void close();
  Steps close_and_force_to_disk();

  void publish(const std::filesystem::path& name, const Access& access) const;

 private:
  std::filesystem::path path_;
  h5::File file_;
};

// Makes sure that the renames in a folder survive a power failure.
Steps force_names_to_disk(std::filesystem::path folder);

}  // namespace mlpsweep
