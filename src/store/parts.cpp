#include "parts.hpp"

#include <algorithm>

#include "mlpsweep/h5/file.hpp"

namespace mlpsweep {

namespace fs = std::filesystem;

fs::path real_path(const fs::path& path, std::error_code& fault) {
  fs::path real = weakly_canonical(fs::absolute(path), fault);
  // weakly_canonical() has followed every link but one whose target does not exist, and has refused
  // any loop of links.
  for (std::error_code absent; !fault && is_symlink(real, absent);)
    real = weakly_canonical(real.parent_path() / read_symlink(real), fault);
  return real;
}

fs::path parts_folder(const fs::path& results) {
  std::error_code unreadable;
  const fs::path real = real_path(results, unreadable);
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

bool has_launch(const Reader& file, std::int64_t id) {
  return std::ranges::count(file.catalog().launches, id, &Launch::id) > 0;
}

// A part that does not name its file is taken to belong to the file that it lies beside.
bool belongs_to(const Reader& part, const Reader& file) {
  return !part.file().has_attribute(part_of_attribute) ||
         has_launch(file, part.file().attribute<std::int64_t>(part_of_attribute)) ||
         std::ranges::any_of(part.catalog().launches,
                             [&](const Launch& launch) { return has_launch(file, launch.id); });
}

}  // namespace mlpsweep
