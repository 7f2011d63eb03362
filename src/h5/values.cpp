#include "values.hpp"

#include <cstring>

namespace mlpsweep::h5 {
namespace {

// HDF5 has the same four calls for attributes and for datasets, under different names.
struct Values {
  explicit Values(hid_t holder)
      : id(holder),
        is_attribute(H5Iget_type(holder) == H5I_ATTR),
        // A copy of a type describes its layout in memory, and belongs to no file.
        type(own(H5Tcopy(own(is_attribute ? H5Aget_type(holder) : H5Dget_type(holder))))),
        space(own(is_attribute ? H5Aget_space(holder) : H5Dget_space(holder))) {}

  void read(void* bytes) const {
    check(is_attribute ? H5Aread(id, type, bytes)
                       : H5Dread(id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes));
  }
  void write(const void* bytes) const {
    check(is_attribute ? H5Awrite(id, type, bytes)
                       : H5Dwrite(id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes));
  }

  hid_t id;
  bool is_attribute;
  Handle type;
  Handle space;
};

void redirect_reference(hid_t type, std::byte* reference, hid_t from, hid_t to) {
  const H5R_type_t kind = H5Tequal(type, H5T_STD_REF_OBJ) > 0 ? H5R_OBJECT : H5R_DATASET_REGION;
  const ssize_t length = H5Rget_name(from, kind, reference, nullptr, 0);
  if (length > 0) {
    std::string path(static_cast<size_t>(length) + 1, '\0');
    check(H5Rget_name(from, kind, reference, path.data(), path.size()));
    const Handle region(kind == H5R_OBJECT ? -1 : H5Rget_region(from, kind, reference));
    if (H5Rcreate(reference, to, path.c_str(), kind, region) >= 0) return;
  }
  std::memset(reference, 0, H5Tget_size(type));
}

// Goes through `count` values, and into those that are made of others.
void redirect(hid_t type, std::byte* values, size_t count, hid_t from, hid_t to) {
  if (!holds_references(type)) return;
  const size_t size = H5Tget_size(type);
  const H5T_class_t kind = H5Tget_class(type);
  for (std::byte* value = values; value != values + count * size; value += size) {
    if (kind == H5T_REFERENCE) {
      redirect_reference(type, value, from, to);
    } else if (kind == H5T_COMPOUND) {
      for (unsigned i = 0; std::cmp_less(i, H5Tget_nmembers(type)); ++i) {
        redirect(own(H5Tget_member_type(type, i)), value + H5Tget_member_offset(type, i), 1, from,
                 to);
      }
    } else if (const Handle item = own(H5Tget_super(type)); kind == H5T_ARRAY) {
      redirect(item, value, size / H5Tget_size(item), from, to);
    } else {
      hvl_t list;
      std::memcpy(&list, value, sizeof list);
      redirect(item, static_cast<std::byte*>(list.p), list.len, from, to);
    }
  }
}

}  // namespace

bool holds_references(hid_t type) { return H5Tdetect_class(type, H5T_REFERENCE) > 0; }

void copy_values(hid_t from, hid_t to) {
  const Values source(from);
  const auto count = static_cast<size_t>(check(H5Sget_simple_extent_npoints(source.space)));
  if (count == 0) return;
  std::vector<std::byte> bytes(count * H5Tget_size(source.type));
  source.read(bytes.data());
  redirect(source.type, bytes.data(), count, own(H5Iget_file_id(from)), own(H5Iget_file_id(to)));
  Values(to).write(bytes.data());
  check(H5Dvlen_reclaim(source.type, source.space, H5P_DEFAULT, bytes.data()));
}

}  // namespace mlpsweep::h5
