#pragma once

#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "mlpsweep/base/record.hpp"

// Plain values, strings, vectors and records as bytes, for messages between ranks of one build.
namespace mlpsweep {

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

class Packer {
 public:
  template <class T>
  Packer& put(const T& value) {
    if constexpr (Plain<T>) {
      append(&value, sizeof value);
    } else if constexpr (HasFields<T>) {
      T::fields([&](Field, auto member) { put(value.*member); });
    } else if constexpr (Plain<typename T::value_type>) {
      put(value.size()).append(value.data(), value.size() * sizeof(typename T::value_type));
    } else {
      put(value.size());
      for (const auto& item : value) put(item);
    }
    return *this;
  }

  std::string take() { return std::move(bytes_); }

 private:
  void append(const void* data, std::size_t size) {
    bytes_.append(static_cast<const char*>(data), size);
  }

  std::string bytes_;
};

class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  template <class T>
  T get() {
    T value{};
    get(value);
    return value;
  }

  template <class T>
  void get(T& value) {
    if constexpr (Plain<T>) {
      extract(&value, sizeof value);
    } else if constexpr (HasFields<T>) {
      T::fields([&](Field, auto member) { get(value.*member); });
    } else {
      value.resize(get<std::size_t>());
      if constexpr (Plain<typename T::value_type>) {
        extract(value.data(), value.size() * sizeof(typename T::value_type));
      } else {
        for (auto& item : value) get(item);
      }
    }
  }

 private:
  void extract(void* data, std::size_t size) {
    if (size > rest_.size()) throw std::length_error("a message between ranks is cut short");
    rest_.copy(static_cast<char*>(data), size);
    rest_.remove_prefix(size);
  }

  std::string_view rest_;
};

}  // namespace mlpsweep
