#include "mlpsweep/h5/file.hpp"

#include <fmt/format.h>
#include <hdf5.h>
#include <hdf5_hl.h>

#include <algorithm>
#include <type_traits>

#include "checked.hpp"

namespace mlpsweep::h5 {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>);

// After a failed write HDF5 can crash in its exit handler, so it is told not to install one. Its
// printing of errors is a setting of each thread.
void start_library() {
  [[maybe_unused]] thread_local const herr_t once = [] {
    H5dont_atexit();
    return H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }();
}

template <class T>
hid_t native_type() {
  if constexpr (std::is_same_v<T, std::int8_t>) return H5T_NATIVE_INT8;
  if constexpr (std::is_same_v<T, std::int32_t>) return H5T_NATIVE_INT32;
  if constexpr (std::is_same_v<T, std::int64_t>) return H5T_NATIVE_INT64;
  if constexpr (std::is_same_v<T, float>) return H5T_NATIVE_FLOAT;
  if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
  static const hid_t text = [] {
    const hid_t type = check(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type, H5T_VARIABLE));
    check(H5Tset_cset(type, H5T_CSET_UTF8));
    return type;
  }();
  return text;
}

// An enum's codes move under the enum's own type. HDF5 cannot turn integers into enums. For the
// way back h5py installs a converter that waits for Python's GIL, which can deadlock two threads.
template <class T>
hid_t memory_type(hid_t stored) {
  const bool holds_codes = std::is_same_v<T, std::int8_t> && H5Tget_class(stored) == H5T_ENUM &&
                           H5Tget_size(stored) == sizeof(T);
  return holds_codes ? stored : native_type<T>();
}

// Calls `read(buffer)` with a buffer in HDF5's layout for `values`.
template <class T, class Read>
void read_into(std::span<T> values, Read read) {
  if constexpr (std::is_same_v<T, std::string>) {
    std::vector<char*> texts(values.size());
    check(read(texts.data()));
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = texts[i] == nullptr ? "" : texts[i];
      H5free_memory(texts[i]);
    }
  } else {
    check(read(values.data()));
  }
}

template <class T, class Write>
void write_from(std::span<const T> values, Write write) {
  if constexpr (std::is_same_v<T, std::string>) {
    std::vector<const char*> texts(values.size());
    std::ranges::transform(values, texts.begin(), &std::string::c_str);
    check(write(texts.data()));
  } else {
    check(write(values.data()));
  }
}

// By default HDF5 clears a megabyte or two for each column of text, which took half of the time
// that a small file needs.
template <class T>
hid_t transfer_options() {
  if constexpr (!std::is_same_v<T, std::string>) return H5P_DEFAULT;
  static const hid_t options = [] {
    const hid_t list = check(H5Pcreate(H5P_DATASET_XFER));
    check(H5Pset_buffer(list, size_t{1} << 15, nullptr, nullptr));
    return list;
  }();
  return options;
}

Handle simple_space(const std::vector<hsize_t>& shape) {
  return own(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
}

// Selects whole rows of a dataset, from row `first` on, that hold `size` values in all.
struct Slab {
  Slab(const Dataset& dataset, size_t first, size_t size) : file(own(H5Dget_space(dataset.id()))) {
    const std::vector<size_t> shape = dataset.shape();
    if (shape.empty()) throw Error("a scalar stands where an array belongs");
    std::vector<hsize_t> start(shape.size());
    std::vector<hsize_t> count(shape.begin(), shape.end());
    start[0] = first;
    count[0] = size;
    for (size_t axis = 1; axis < shape.size(); ++axis) count[0] /= std::max<size_t>(1, shape[axis]);
    if (first + count[0] > shape[0]) throw Error("a dataset is shorter than it should be");
    check(H5Sselect_hyperslab(file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
    memory = simple_space(count);
  }

  Handle file;
  Handle memory;
};

Dataset create_dataset(hid_t group, const std::string& name, hid_t type,
                       const std::vector<size_t>& shape) {
  const Handle space = simple_space({shape.begin(), shape.end()});
  return Dataset(
      own(H5Dcreate2(group, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
}

Handle file_access() {
  start_library();
  Handle access = own(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_file_locking(access, false, true));
  // With a sieve buffer, writes are put off until a destructor closes the dataset, and a destructor
  // cannot report a full disk.
  check(H5Pset_sieve_buf_size(access, 0));
  return access;
}

}  // namespace

std::string last_error() {
  std::string reason = "HDF5 failed";
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &reason);
  constexpr std::string_view marker = "error message = '";
  const size_t start = reason.find(marker);
  if (start == std::string::npos) return reason;
  reason.erase(0, start + marker.size());
  return reason.substr(0, reason.find('\''));
}

std::string library_version() {
  start_library();
  unsigned major = 0;
  unsigned minor = 0;
  unsigned release = 0;
  check(H5get_libversion(&major, &minor, &release));
  return fmt::format("HDF5 {}.{}.{}", major, minor, release);
}

bool is_hdf5(const std::string& path) {
  start_library();
  return H5Fis_hdf5(path.c_str()) > 0;
}

Handle::~Handle() {
  if (id_ > 0) H5Idec_ref(id_);
}

bool Object::has_attribute(const std::string& name) const {
  return check(H5Aexists(handle_, name.c_str())) > 0;
}

template <class T>
T Object::attribute(const std::string& name) const {
  const Handle attribute = own(H5Aopen(handle_, name.c_str(), H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(own(H5Aget_space(attribute))) != 1) {
    throw Error(fmt::format("attribute \"{}\" is not a single value", name));
  }
  T value{};
  read_into(std::span(&value, 1),
            [&](void* buffer) { return H5Aread(attribute, native_type<T>(), buffer); });
  return value;
}

template <class T>
void Object::set_attribute(const std::string& name, const T& value) const {
  if (has_attribute(name)) check(H5Adelete(handle_, name.c_str()));
  const Handle space = own(H5Screate(H5S_SCALAR));
  const Handle attribute =
      own(H5Acreate2(handle_, name.c_str(), native_type<T>(), space, H5P_DEFAULT, H5P_DEFAULT));
  write_from(std::span(&value, 1),
             [&](const void* buffer) { return H5Awrite(attribute, native_type<T>(), buffer); });
}

std::vector<size_t> Dataset::shape() const {
  const Handle space = own(H5Dget_space(handle_));
  std::vector<hsize_t> extents(static_cast<size_t>(check(H5Sget_simple_extent_ndims(space))));
  check(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
  return {extents.begin(), extents.end()};
}

size_t Dataset::rows() const {
  const std::vector<size_t> extents = shape();
  return extents.empty() ? 0 : extents.front();
}

size_t Dataset::stored_rows() const {
  hsize_t bytes = 0;
  check(H5Fget_filesize(own(H5Iget_file_id(handle_)), &bytes));
  if (rows() > bytes) throw Error("a dataset is longer than its file");
  return rows();
}

bool Dataset::is_whole() const { return H5Tget_class(own(H5Dget_type(handle_))) == H5T_INTEGER; }

bool Dataset::is_numeric() const {
  const H5T_class_t kind = H5Tget_class(own(H5Dget_type(handle_)));
  return kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM;
}

template <class T>
void Dataset::read(size_t first, std::span<T> values) const {
  if (values.empty()) return;
  const Slab slab(*this, first, values.size());
  const Handle stored = own(H5Dget_type(handle_));
  const hid_t options = transfer_options<T>();
  read_into(values, [&](void* buffer) {
    return H5Dread(handle_, memory_type<T>(stored), slab.memory, slab.file, options, buffer);
  });
}

template <class T>
void Dataset::write(size_t first, std::span<const T> values) const {
  if (values.empty()) return;
  const Slab slab(*this, first, values.size());
  const Handle stored = own(H5Dget_type(handle_));
  const hid_t options = transfer_options<T>();
  write_from(values, [&](const void* buffer) {
    return H5Dwrite(handle_, memory_type<T>(stored), slab.memory, slab.file, options, buffer);
  });
}

void Dataset::make_scale(const std::string& name) const {
  check(H5DSset_scale(handle_, name.c_str()));
}

bool Group::has(const std::string& name) const {
  return check(H5Lexists(handle_, name.c_str(), H5P_DEFAULT)) > 0;
}

bool Group::has_dataset(const std::string& name) const {
  const Handle object(H5Oopen(handle_, name.c_str(), H5P_DEFAULT));  // A link may lead nowhere.
  return object >= 0 && H5Iget_type(object) == H5I_DATASET;
}

std::vector<std::string> Group::names() const {
  std::vector<std::string> result;
  const auto add = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  check(H5Literate(handle_, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &result));
  return result;
}

Group Group::group(const std::string& name) const {
  return Group(own(H5Gopen2(handle_, name.c_str(), H5P_DEFAULT)));
}

Dataset Group::dataset(const std::string& name) const {
  return Dataset(own(H5Dopen2(handle_, name.c_str(), H5P_DEFAULT)));
}

Group Group::create_group(const std::string& name) const {
  return Group(own(H5Gcreate2(handle_, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
}

template <class T>
Dataset Group::create(const std::string& name, const std::vector<size_t>& shape) const {
  return create_dataset(handle_, name, native_type<T>(), shape);
}

Dataset Group::create_enum(const std::string& name, size_t rows,
                           std::span<const std::string_view> labels) const {
  const Handle type = own(H5Tenum_create(H5T_NATIVE_INT8));
  std::int8_t code = 0;
  for (const std::string_view label : labels) {
    check(H5Tenum_insert(type, std::string(label).c_str(), &code));
    ++code;
  }
  return create_dataset(handle_, name, type, {rows});
}

File File::open(const std::string& path) {
  const Handle access = file_access();
  return File(own(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access)));
}

File File::create(const std::string& path) {
  const Handle access = file_access();
  return File(own(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)));
}

bool File::has_trailer() const {
  hsize_t size = 0;
  haddr_t end = 0;
  check(H5Fget_filesize(handle_, &size));
  check(H5Fget_eoa(handle_, &end));
  return size > end;
}

void File::close() { check(H5Fclose(handle_.release())); }

#define MLPSWEEP_INSTANTIATE(T)                                            \
  template T Object::attribute<T>(const std::string&) const;               \
  template void Object::set_attribute(const std::string&, const T&) const; \
  template void Dataset::read(size_t, std::span<T>) const;                 \
  template void Dataset::write(size_t, std::span<const T>) const;          \
  template Dataset Group::create<T>(const std::string&, const std::vector<size_t>&) const;
MLPSWEEP_INSTANTIATE(std::int8_t)
MLPSWEEP_INSTANTIATE(std::int32_t)
MLPSWEEP_INSTANTIATE(std::int64_t)
MLPSWEEP_INSTANTIATE(float)
MLPSWEEP_INSTANTIATE(double)
MLPSWEEP_INSTANTIATE(std::string)

}  // namespace mlpsweep::h5
