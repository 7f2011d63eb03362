#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "mlpsweep/store/reader.hpp"

// Parts lie in RESULTS.parts/, and are named for the time when they were begun.
namespace mlpsweep {

inline constexpr std::string_view part_extension = ".part";

// A part's attribute that holds the id of a launch in its results file. No rewrite drops a launch,
// so that id tells the file from any other that comes to have its name.
inline constexpr const char* part_of_attribute = "part_of";

// Where a path leads through any links, even to a file that does not exist yet.
std::filesystem::path real_path(const std::filesystem::path& path, std::error_code& fault);

std::filesystem::path parts_folder(const std::filesystem::path& results);

bool is_part(const std::filesystem::path& file);

// Oldest first.
std::vector<std::filesystem::path> list_parts(const std::filesystem::path& results);

bool has_launch(const Reader& file, std::int64_t id);
bool belongs_to(const Reader& part, const Reader& file);

}  // namespace mlpsweep
