#include "parts.hpp"

#include <algorithm>

namespace mlpsweep {

namespace fs = std::filesystem;

fs::path parts_folder(const fs::path& results) {
  std::error_code unreadable;
  const fs::path real = weakly_canonical(results, unreadable);
  return (unreadable ? results : real).string() + ".parts";
}

bool is_part(const fs::path& file) {
  return file.extension() == part_extension && file.parent_path().extension() == ".parts";
}

std::vector<fs::path> list_parts(const fs::path& results) {
  std::vector<fs::path> parts;
  std::error_code gone;
  for (const fs::directory_entry& entry : fs::directory_iterator(parts_folder(results), gone)) {
    if (is_part(entry.path())) parts.push_back(entry.path());
  }
  std::ranges::sort(parts);
  return parts;
}

}  // namespace mlpsweep
