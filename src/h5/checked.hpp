#pragma once

#include <hdf5.h>

#include "mlpsweep/h5/file.hpp"

namespace mlpsweep::h5 {

// The innermost message; of a failed system call's long report, only the system's own words.
std::string last_error();

template <class Status>
Status check(Status status) {
  if (status < 0) throw Error(last_error());
  return status;
}

inline Handle own(hid_t id) { return Handle(check(id)); }

}  // namespace mlpsweep::h5
