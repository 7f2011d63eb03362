#include "seal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "mlpsweep/base/digest.hpp"

namespace mlpsweep {
namespace {

constexpr std::string_view mark = "mlpsweep";
constexpr std::streamoff seal_bytes = mark.size() + 16;
constexpr std::streamoff block_bytes = 1 << 18;

std::string seal_of(std::istream& bytes, std::streamoff length) {
  std::string block;
  std::uint64_t sum = 0;
  bytes.seekg(0);
  for (std::streamoff done = 0; done < length;) {
    block.resize(static_cast<size_t>(std::min(block_bytes, length - done)));
    bytes.read(block.data(), std::ssize(block));
    sum = digest(block, sum);
    done += std::ssize(block);
  }
  return fmt::format("{}{:016x}", mark, sum);
}

}  // namespace

void add_seal(const std::filesystem::path& file) {
  std::fstream bytes(file, std::ios::in | std::ios::out | std::ios::binary | std::ios::ate);
  const std::string seal = seal_of(bytes, bytes.tellg());
  bytes.seekp(0, std::ios::end) << seal;
  bytes.close();
  if (!bytes) throw std::system_error(errno, std::generic_category());
}

Seal check_seal(const std::filesystem::path& file) {
  std::ifstream bytes(file, std::ios::binary);
  const std::streamoff length = bytes.seekg(-seal_bytes, std::ios::end).tellg();
  std::string seal(seal_bytes, '\0');
  if (!bytes.read(seal.data(), seal_bytes) || !seal.starts_with(mark)) return Seal::absent;
  return seal == seal_of(bytes, length) ? Seal::intact : Seal::broken;
}

}  // namespace mlpsweep
