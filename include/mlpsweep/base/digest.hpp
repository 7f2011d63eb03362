#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace mlpsweep {

// XXH3, 64 bits. Chain pieces by passing one's digest as the next one's seed.
std::uint64_t digest(std::span<const std::byte> bytes, std::uint64_t seed = 0);

inline std::uint64_t digest(std::string_view text, std::uint64_t seed = 0) {
  return digest(std::as_bytes(std::span(text)), seed);
}

}  // namespace mlpsweep
