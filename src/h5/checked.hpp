#pragma once

#include <hdf5.h>

#include "mlpsweep/h5/file.hpp"

namespace mlpsweep::h5 {

// The innermost message on HDF5's error stack. If that is the long report of a failed system call,
// only the system's own words are kept.
std::string last_error();

template <class Status>
Status check(Status status) {
  if (status < 0) throw Error(last_error());
  return status;
}

inline Handle own(hid_t id) { return Handle(check(id)); }

}  // namespace mlpsweep::h5
