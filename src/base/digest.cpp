#include "mlpsweep/base/digest.hpp"

#include <xxhash.h>

namespace mlpsweep {

std::uint64_t digest(std::span<const std::byte> bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace mlpsweep
