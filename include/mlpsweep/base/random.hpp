#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <utility>

namespace mlpsweep {

// The values are part of every result: add to the end, and never reorder.
enum class Purpose : std::uint64_t {
  patterns = 1,
  split,
  weights,
  biases,
  shuffle,
  bootstrap,
  waves,
  dropout,
  train_rows,
  label_noise
};

// SplitMix64 (Steele, Lea and Flood 2014), keyed by what the numbers are for and never by rank or
// order. The distributions are written out because the standard library's differ by compiler.
class Random {
 public:
  Random(Purpose purpose, std::initializer_list<std::uint64_t> keys)
      : state_(mix(static_cast<std::uint64_t>(purpose))) {
    for (const std::uint64_t key : keys) state_ = mix(state_ + increment + mix(key + increment));
  }

  std::uint64_t next() { return mix(state_ += increment); }

  // In [0, 1): 52 random bits under the exponent of 1.
  double uniform() { return std::bit_cast<double>((next() >> 12) | 0x3ff0000000000000) - 1; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }

  // In [0, bound), with a bias of at most bound / 2^64.
  std::size_t below(std::size_t bound) {
    return static_cast<std::size_t>((static_cast<__uint128_t>(next()) * bound) >> 64);
  }

  template <class T>
  void shuffle(std::span<T> items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

 private:
  static constexpr std::uint64_t increment = 0x9e3779b97f4a7c15;

  static constexpr std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  std::uint64_t state_;
};

}  // namespace mlpsweep
