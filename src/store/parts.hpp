#pragma once

#include <filesystem>
#include <vector>

// Parts lie in RESULTS.parts/. Each is named for the digest of its bytes, since HDF5 has no
// checksums of its own and would read a damaged file as numbers.
namespace mlpsweep {

std::filesystem::path parts_folder(const std::filesystem::path& results);

// Oldest first.
std::vector<std::filesystem::path> list_parts(const std::filesystem::path& results);

// The name that a finished file must have to be a part.
std::filesystem::path part_name(const std::filesystem::path& file);

inline bool is_sound(const std::filesystem::path& part) {
  return part_name(part) == part.filename();
}

}  // namespace mlpsweep
