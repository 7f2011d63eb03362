#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "mlpsweep/store/merge.hpp"
#include "mlpsweep/store/results.hpp"

namespace mlpsweep {

struct Access;
class Lock;

// Writes a results file and its parts, and holds the lock on them while it lives. No file is
// changed in place.
class Output {
 public:
  using Paths = std::vector<std::filesystem::path>;

  // Throws an InputError if the path cannot be written, is being written, or holds anything but
  // results. Those who may not read one of `derived_from` will not be able to read the output.
  explicit Output(const std::string& path, std::span<const std::string> derived_from = {});
  ~Output();

  const std::filesystem::path& path() const { return path_; }
  const std::filesystem::path& folder() const { return folder_; }
  Paths parts() const;
  double bytes() const;  // Of the file and its parts.
  double free_bytes() const;

  // The file and its parts as they were at the start, and what the user should hear about them.
  std::vector<Reader> take_found() { return std::move(found_); }
  const std::vector<std::string>& notices() const { return notices_; }

  // The file that is at the path now, if there is one.
  std::optional<Reader> open() const;

  // Makes the file, or merges the results and all parts into the one that is there.
  void add(const Results& results, const std::optional<Answer>& answer);
  std::filesystem::path add_part(const Results& results);

  // merge_parts() makes one part out of several, and merge_all() rewrites the file with all its
  // parts and any `others`. Both delete the parts that they read, once the result is safely on
  // disk. If no answer is given, the file keeps the one that it has.
  Steps merge_parts(Paths parts, std::filesystem::path& merged);
  Steps merge_all(std::vector<Reader> others, std::optional<Answer> answer);

  // Runs `write`, and explains a failure of the disk to the user.
  void attempt(const std::function<void()>& write) const;

 private:
  // A file's inode, size and time of change, in seconds and nanoseconds. It differs once the file
  // is
  // replaced or edited, and is all zeros if there is no file.
  using Version = std::array<std::int64_t, 4>;

  void sort_out_parts();
  static Steps open_sound(Paths parts, std::vector<Reader>& readers);
  Steps open_own(std::vector<Reader>& readers) const;
  const Access& access();

  std::filesystem::path path_;
  std::filesystem::path folder_;
  std::unique_ptr<Lock> lock_;
  std::vector<Access> sources_;
  std::unique_ptr<Access> access_;
  std::vector<Reader> found_;
  std::vector<std::string> notices_;
  // The id of a launch that the file holds. A file without that launch is another one that has
  // taken its name.
  std::optional<std::int64_t> first_launch_;
  Version checked_{};  // A version whose seal is known to be sound.
};

}  // namespace mlpsweep
