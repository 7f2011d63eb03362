#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

// Parts lie in RESULTS.parts/, and are named for the time when they were begun.
namespace mlpsweep {

inline constexpr std::string_view part_extension = ".part";

std::filesystem::path parts_folder(const std::filesystem::path& results);

bool is_part(const std::filesystem::path& file);

// Oldest first.
std::vector<std::filesystem::path> list_parts(const std::filesystem::path& results);

}  // namespace mlpsweep
