#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Classes that own HDF5's handles and check every call. Workers must not use them. A value is
// a std::int8_t, std::int32_t, std::int64_t, float, double or std::string (UTF-8).
namespace mlpsweep::h5 {

using std::size_t;

// A failed HDF5 call, with the library's innermost reason.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::string library_version();

// Whether the file carries HDF5's signature. It may still be damaged.
bool is_hdf5(const std::string& path);

class Handle {
 public:
  Handle() = default;
  explicit Handle(std::int64_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  operator std::int64_t() const { return id_; }
  std::int64_t release() { return std::exchange(id_, -1); }

 private:
  std::int64_t id_ = -1;
};

// What groups and datasets have in common: scalar attributes.
class Object {
 public:
  explicit Object(Handle handle) : handle_(std::move(handle)) {}

  bool has_attribute(const std::string& name) const;
  template <class T>
  T attribute(const std::string& name) const;
  template <class T>
  void set_attribute(const std::string& name, const T& value) const;

  std::int64_t id() const { return handle_; }

 protected:
  Handle handle_;
};

class Dataset : public Object {
 public:
  using Object::Object;

  std::vector<size_t> shape() const;
  size_t rows() const;
  // Like rows(), but it throws if the file is too short to hold that many.
  size_t stored_rows() const;
  bool is_numeric() const;
  // Whether it holds integers.
  bool is_whole() const;

  // These move whole rows, from row `first` on, as many as `values` holds. HDF5 converts between
  // numeric types.
  template <class T>
  void read(size_t first, std::span<T> values) const;
  template <class T>
  void write(size_t first, std::span<const T> values) const;

  template <class T>
  std::vector<T> read() const {
    size_t size = 1;
    for (const size_t extent : shape()) size *= extent;
    std::vector<T> values(size);
    read(0, std::span(values));
    return values;
  }

  void make_scale(const std::string& name) const;
};

// A dataset that has no dimension scales yet, and the scale to attach to each of its axes.
struct Attachment {
  const Dataset* dataset;
  std::vector<const Dataset*> scales;
};

void attach_scales(std::span<const Attachment> attachments);

class Group : public Object {
 public:
  using Object::Object;

  bool has(const std::string& name) const;
  bool has_dataset(const std::string& name) const;
  std::vector<std::string> names() const;  // In alphabetical order.

  Group group(const std::string& name) const;
  Dataset dataset(const std::string& name) const;

  Group create_group(const std::string& name) const;
  template <class T>
  Dataset create(const std::string& name, const std::vector<size_t>& shape) const;
  // A column of std::int8_t codes, each standing for one of `labels`.
  Dataset create_enum(const std::string& name, size_t rows,
                      std::span<const std::string_view> labels) const;
};

class File : public Group {
 public:
  using Group::Group;

  // Neither of these takes HDF5's own file lock, which fails on some cluster file systems and would
  // let a reader block the writer.
  static File open(const std::string& path);
  static File create(const std::string& path);  // Empties a file that exists.

  // Whether bytes follow those that HDF5 wrote.
  bool has_trailer() const;

  // Reports a failure to write what was still buffered. Everything in the file must be closed.
  void close();
};

}  // namespace mlpsweep::h5
