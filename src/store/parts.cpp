#include "parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "mlpsweep/base/digest.hpp"

namespace mlpsweep {

namespace fs = std::filesystem;

fs::path parts_folder(const fs::path& results) {
  std::error_code unreadable;
  const fs::path real = weakly_canonical(results, unreadable);
  return (unreadable ? results : real).string() + ".parts";
}

std::vector<fs::path> list_parts(const fs::path& results) {
  std::multimap<fs::file_time_type, fs::path> by_age;
  std::error_code gone;
  for (const fs::directory_entry& entry : fs::directory_iterator(parts_folder(results), gone)) {
    if (entry.path().extension() == ".part")
      by_age.emplace(entry.last_write_time(gone), entry.path());
  }
  std::vector<fs::path> parts;
  parts.reserve(by_age.size());
  for (const auto& [time, path] : by_age) parts.push_back(path);
  return parts;
}

fs::path part_name(const fs::path& file) {
  std::ifstream bytes(file, std::ios::binary);
  std::string block(size_t{1} << 18, '\0');
  std::uint64_t sum = 0;
  while (bytes.read(block.data(), std::ssize(block)).gcount() > 0) {
    sum = digest(std::string_view(block.data(), static_cast<size_t>(bytes.gcount())), sum);
  }
  return fmt::format("{:016x}.part", sum);
}

}  // namespace mlpsweep
