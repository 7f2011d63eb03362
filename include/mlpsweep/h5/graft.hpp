#pragma once

#include <functional>
#include <string>
#include <vector>

#include "mlpsweep/base/steps.hpp"
#include "mlpsweep/h5/file.hpp"

namespace mlpsweep::h5 {

// Copies objects of any type from one file to the same paths in another.
class Graft {
 public:
  // Each function says whether an object of the old file is not to be copied. Paths begin with `/`.
  struct Obsolete {
    std::function<bool(const std::string& path, const Dataset&)> dataset;
    std::function<bool(const std::string& path, const std::string& name)> attribute;
  };

  Graft(const File& from, const File& to, Obsolete obsolete)
      : from_(from), to_(to), obsolete_(std::move(obsolete)) {}

  // Copies one object and all that is in it.
  void copy(const std::string& path) { copy_object(path, path); }

  // Copies every group, dataset, link and attribute that `to` lacks, at any depth.
  Steps copy_missing() { return copy_missing_in(""); }

  // Makes the copies' references, and with them their dimension scales, point into the new file.
  void finish() const;

 private:
  struct Copied {
    std::string from;
    std::string to;
    std::string attribute;  // Empty for a dataset's own values.
  };

  Steps copy_missing_in(std::string group);
  bool copy_missing_link(const std::string& path);
  void copy_missing_attributes(const std::string& path);
  void copy_object(const std::string& from, const std::string& to);
  bool holds_obsolete(const std::string& path) const;

  const File& from_;
  const File& to_;
  Obsolete obsolete_;
  std::vector<Copied> copied_;
};

}  // namespace mlpsweep::h5
