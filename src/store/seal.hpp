#pragma once

#include <filesystem>

#include "mlpsweep/store/reader.hpp"

// HDF5 reads a damaged file as numbers, or crashes on it. So a digest of each file's bytes follows
// its end. HDF5's readers ignore what lies there, and a program that edits the file cuts it off.
namespace mlpsweep {

void add_seal(const std::filesystem::path& file);  // Throws std::system_error.
Seal check_seal(const std::filesystem::path& file);

}  // namespace mlpsweep
