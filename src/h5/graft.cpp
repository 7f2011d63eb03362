#include "mlpsweep/h5/graft.hpp"

#include <algorithm>

#include "values.hpp"

namespace mlpsweep::h5 {
namespace {

using Names = std::vector<std::string>;

// H5I_BADID if nothing is there.
H5I_type_t kind_at(hid_t file, const std::string& path) {
  const Handle object(H5Oopen(file, path.c_str(), H5P_DEFAULT));
  return object < 0 ? H5I_BADID : H5Iget_type(object);
}

Handle open_object(hid_t file, const std::string& path) {
  return own(H5Oopen(file, path.empty() ? "/" : path.c_str(), H5P_DEFAULT));
}

Handle open_attribute(hid_t object, const std::string& name) {
  return own(H5Aopen(object, name.c_str(), H5P_DEFAULT));
}

Names attribute_names(hid_t object) {
  Names names;
  const auto add = [](hid_t, const char* name, const H5A_info_t*, void* list) -> herr_t {
    static_cast<Names*>(list)->emplace_back(name);
    return 0;
  };
  check(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add, &names));
  return names;
}

// The paths from an object to everything inside it. The first is empty, and stands for the object
// itself.
Names paths_within(hid_t file, const std::string& path) {
  Names paths{""};
  const auto add = [](hid_t, const char* name, const H5L_info_t* link, void* list) -> herr_t {
    if (link->type == H5L_TYPE_HARD) static_cast<Names*>(list)->push_back("/" + std::string(name));
    return 0;
  };
  if (kind_at(file, path) == H5I_GROUP)
    check(H5Lvisit(open_object(file, path), H5_INDEX_NAME, H5_ITER_NATIVE, add, &paths));
  return paths;
}

Handle making_parents() {
  Handle options = own(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_create_intermediate_group(options, 1));
  return options;
}

// A link is copied as it is spelt, and never followed, since it may lead to another file.
void copy_symbolic_link(hid_t from, hid_t to, const std::string& path, const H5L_info_t& link) {
  std::string value(link.u.val_size, '\0');
  check(H5Lget_val(from, path.c_str(), value.data(), value.size(), H5P_DEFAULT));
  check(link.type == H5L_TYPE_SOFT
            ? H5Lcreate_soft(value.c_str(), to, path.c_str(), making_parents(), H5P_DEFAULT)
            : H5Lcreate_ud(to, path.c_str(), link.type, value.data(), value.size(),
                           making_parents(), H5P_DEFAULT));
}

}  // namespace

Steps Graft::copy_missing_in(std::string group) {
  copy_missing_attributes(group);
  const Names names = Group(open_object(from_.id(), group)).names();
  for (const std::string& name : names) {
    const std::string path = (group + '/').append(name);
    if (copy_missing_link(path)) co_yield copy_missing_in(path);
  }
  co_yield Steps::Pause{};
}

// Copies what a link leads to, if the new file lacks it. Returns true if that is a group which the
// caller must go through member by member.
bool Graft::copy_missing_link(const std::string& path) {
  H5L_info_t link;
  check(H5Lget_info(from_.id(), path.c_str(), &link, H5P_DEFAULT));
  const H5I_type_t there = kind_at(to_.id(), path);
  if (link.type != H5L_TYPE_HARD) {
    if (H5Lexists(to_.id(), path.c_str(), H5P_DEFAULT) <= 0)
      copy_symbolic_link(from_.id(), to_.id(), path, link);
    return false;
  }
  const H5I_type_t kind = kind_at(from_.id(), path);
  if (kind == H5I_GROUP && (there == H5I_GROUP || holds_obsolete(path))) return true;
  if (kind == there) {
    copy_missing_attributes(path);
  } else if (!holds_obsolete(path)) {
    // The new file may use this name for another kind of thing.
    copy_object(path, there == H5I_BADID ? path : path + ".kept");
  }
  return false;
}

void Graft::copy_missing_attributes(const std::string& path) {
  if (!path.empty() && kind_at(to_.id(), path) == H5I_BADID) return;
  const Handle source = open_object(from_.id(), path);
  const Object target(open_object(to_.id(), path));
  for (const std::string& name : attribute_names(source)) {
    if (target.has_attribute(name) || obsolete_.attribute(path, name)) continue;
    const Handle old = open_attribute(source, name);
    const Handle copy =
        own(H5Acreate2(target.id(), name.c_str(), own(H5Tcopy(own(H5Aget_type(old)))),
                       own(H5Aget_space(old)), own(H5Aget_create_plist(old)), H5P_DEFAULT));
    copy_values(old, copy);
    copied_.push_back({path, path, name});
  }
}

void Graft::copy_object(const std::string& from, const std::string& to) {
  check(H5Ocopy(from_.id(), from.c_str(), to_.id(), to.c_str(), H5P_DEFAULT, making_parents()));
  for (const std::string& within : paths_within(from_.id(), from)) {
    const Handle object = open_object(from_.id(), from + within);
    if (H5Iget_type(object) == H5I_DATASET) copied_.push_back({from + within, to + within, ""});
    for (const std::string& name : attribute_names(object))
      copied_.push_back({from + within, to + within, name});
  }
}

bool Graft::holds_obsolete(const std::string& path) const {
  return std::ranges::any_of(paths_within(from_.id(), path), [&](const std::string& within) {
    return kind_at(from_.id(), path + within) == H5I_DATASET &&
           obsolete_.dataset(path + within, from_.dataset(path + within));
  });
}

void Graft::finish() const {
  for (const auto& [from, to, attribute] : copied_) {
    const Handle source = open_object(from_.id(), from);
    const Handle target = open_object(to_.id(), to);
    if (attribute.empty()) {
      if (holds_references(own(H5Dget_type(source)))) copy_values(source, target);
    } else if (const Handle old = open_attribute(source, attribute);
               holds_references(own(H5Aget_type(old)))) {
      copy_values(old, open_attribute(target, attribute));
    }
  }
}

}  // namespace mlpsweep::h5
