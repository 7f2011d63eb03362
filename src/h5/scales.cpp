#include <hdf5_hl.h>

#include <map>

#include "checked.hpp"

// HDF5's own H5DSattach_scale rewrites a scale's whole list of users for each new one, which took a
// third of the time to write a small file. This writes the same two attributes, once each, as
// section 4.2 of the HDF5 Dimension Scale Specification defines them.
namespace mlpsweep::h5 {
namespace {

struct ScaleUser {
  hobj_ref_t dataset = 0;
  int dimension = 0;
};

Handle scale_user_type() {
  Handle type = own(H5Tcreate(H5T_COMPOUND, sizeof(ScaleUser)));
  check(H5Tinsert(type, "dataset", offsetof(ScaleUser, dataset), H5T_STD_REF_OBJ));
  check(H5Tinsert(type, "dimension", offsetof(ScaleUser, dimension), H5T_NATIVE_INT));
  return type;
}

hobj_ref_t reference_to(hid_t dataset) {
  hobj_ref_t reference = 0;
  check(H5Rcreate(&reference, dataset, ".", H5R_OBJECT, -1));
  return reference;
}

template <class T>
void write_list(hid_t object, const char* name, hid_t type, const std::vector<T>& values) {
  const hsize_t size = values.size();
  const Handle space = own(H5Screate_simple(1, &size, nullptr));
  check(H5Awrite(own(H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT)), type,
                 values.data()));
}

// HDF5 cannot extend an attribute, so any earlier list is read, deleted and written again.
void add_scale_users(const Dataset& scale, std::vector<ScaleUser> users) {
  const Handle type = scale_user_type();
  if (scale.has_attribute(REFERENCE_LIST)) {
    {
      const Handle list = own(H5Aopen(scale.id(), REFERENCE_LIST, H5P_DEFAULT));
      const auto earlier = check(H5Sget_simple_extent_npoints(own(H5Aget_space(list))));
      users.insert(users.begin(), static_cast<size_t>(earlier), {});
      check(H5Aread(list, type, users.data()));
    }
    check(H5Adelete(scale.id(), REFERENCE_LIST));
  }
  write_list(scale.id(), REFERENCE_LIST, type, users);
}

}  // namespace

void attach_scales(std::span<const Attachment> attachments) {
  const Handle list_type = own(H5Tvlen_create(H5T_STD_REF_OBJ));
  std::vector<const Dataset*> scales;  // In the order of their first use.
  std::map<const Dataset*, std::pair<hobj_ref_t, std::vector<ScaleUser>>> uses;
  for (const Attachment& attachment : attachments) {
    if (attachment.scales.empty()) continue;
    const hobj_ref_t dataset = reference_to(attachment.dataset->id());
    std::vector<hvl_t> axes;
    for (const Dataset* scale : attachment.scales) {
      auto& [reference, users] = uses[scale];
      if (users.empty()) reference = reference_to(scales.emplace_back(scale)->id());
      users.push_back({dataset, static_cast<int>(axes.size())});
      axes.push_back({1, &reference});
    }
    write_list(attachment.dataset->id(), DIMENSION_LIST, list_type, axes);
  }
  for (const Dataset* scale : scales) add_scale_users(*scale, std::move(uses[scale].second));
}

}  // namespace mlpsweep::h5
