#pragma once

#include <string>

#include "checked.hpp"

namespace mlpsweep::h5 {

bool holds_references(hid_t type);

// Copies the values of an attribute or a dataset, of any type, to a like one in another file. A
// reference comes to point at the same path in that file, or at nothing if it has no such path.
void copy_values(hid_t from, hid_t to);

}  // namespace mlpsweep::h5
