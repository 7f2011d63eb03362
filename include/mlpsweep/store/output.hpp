#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "mlpsweep/store/lock.hpp"
#include "mlpsweep/store/merge.hpp"

namespace mlpsweep {

// The right to write a results file and its parts. An HDF5 file that is open for writing does not
// survive a kill, so each is filled under a temporary name, closed, and only then renamed.
class Output {
 public:
  using Fill = std::function<void(const h5::File&)>;

  // Throws an InputError if the path cannot be written, is being written, or holds anything but
  // results. Deletes damaged parts.
  explicit Output(const std::string& path);
  ~Output();

  const std::filesystem::path& path() const { return path_; }
  std::vector<std::filesystem::path> parts() const;
  size_t damaged_parts() const { return damaged_parts_; }

  double bytes() const;  // Of the file and its parts.
  double free_bytes() const;

  std::filesystem::path add_part(const Fill& fill);
  void create(const Fill& fill);

  // These delete the parts that they read, once the result is safely on disk.
  std::filesystem::path merge_parts(const std::vector<std::filesystem::path>& parts,
                                    const Tick& tick);
  size_t merge_all(std::vector<Reader> others, const std::optional<Answer>& answer,
                   const Tick& tick);

 private:
  std::vector<Reader> open_sound(const std::vector<std::filesystem::path>& parts, const Tick& tick);
  std::filesystem::path write(const Fill& fill, const Tick& tick);

  std::filesystem::path path_;
  Lock lock_;
  std::filesystem::path folder_;
  size_t damaged_parts_ = 0;
  size_t files_written_ = 0;
};

}  // namespace mlpsweep
