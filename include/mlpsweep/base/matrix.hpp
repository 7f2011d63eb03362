#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <span>
#include <type_traits>
#include <vector>

namespace mlpsweep {

using std::size_t;

// Rows start on a cache line and are padded with zeros to a whole number of lines, so a kernel
// reads and writes whole vectors and has no remainder loop.
inline constexpr size_t line_bytes = 64;

constexpr size_t round_up(size_t count, size_t multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

template <class T>
constexpr size_t padded(size_t count) {
  return round_up(count, line_bytes / sizeof(T));
}

// Rows that lie a large power of two apart compete for the same few cache sets: add a line.
template <class T>
constexpr size_t stride_for(size_t columns) {
  const size_t length = padded<T>(columns);
  return length * sizeof(T) % 1024 == 0 ? padded<T>(length + 1) : length;
}

template <class T>
struct LineAllocator {
  using value_type = T;
  LineAllocator() = default;
  template <class U>
  LineAllocator(const LineAllocator<U>&) {}
  T* allocate(size_t count) {
    return static_cast<T*>(::operator new (count * sizeof(T), std::align_val_t{line_bytes}));
  }
  void deallocate(T* data, size_t) { ::operator delete (data, std::align_val_t{line_bytes}); }
  bool operator==(const LineAllocator&) const = default;
};

template <class T>
using Buffer = std::vector<T, LineAllocator<T>>;

// Where the largest value stands; of equals, the first.
size_t place_of_largest(const auto& values) {
  return static_cast<size_t>(std::max_element(values.begin(), values.end()) - values.begin());
}

// A row-major window on values that something else owns.
template <class T>
struct View {
  T* data = nullptr;
  size_t rows = 0;
  size_t columns = 0;
  size_t stride = 0;

  T* operator[](size_t row) const { return data + row * stride; }
  std::span<T> row(size_t index) const { return {(*this)[index], columns}; }
  View slice(size_t first, size_t count) const { return {(*this)[first], count, columns, stride}; }
  View top(size_t count) const { return {data, count, columns, stride}; }
  View left(size_t count) const { return {data, rows, count, stride}; }
  bool empty() const { return rows == 0 || columns == 0; }

  operator View<const T>() const requires(!std::is_const_v<T>) {
    return {data, rows, columns, stride};
  }
};

// A read-only view as a parameter. It takes no part in deducing T, so a View<T> converts to it.
template <class T>
using In = std::type_identity_t<View<const T>>;

template <class T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(size_t rows, size_t columns)
      : rows_(rows), columns_(columns), values_(rows * stride_for<T>(columns)) {}

  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }
  size_t stride() const { return stride_for<T>(columns_); }

  T* operator[](size_t row) { return values_.data() + row * stride(); }
  const T* operator[](size_t row) const { return values_.data() + row * stride(); }

  View<T> view() { return {values_.data(), rows_, columns_, stride()}; }
  View<const T> view() const { return {values_.data(), rows_, columns_, stride()}; }

 private:
  size_t rows_ = 0;
  size_t columns_ = 0;
  Buffer<T> values_;
};

}  // namespace mlpsweep
