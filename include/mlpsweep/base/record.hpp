#pragma once

#include <string_view>

namespace mlpsweep {

struct Field {
  std::string_view name;
  std::string_view description{};
  bool coded = false;  // An enum that a file holds as an HDF5 enum rather than as text.
};

// A struct that declares each member once, in
//
//   static void fields(auto&& field) { field({"seed", "What it is."}, &RunRow::seed); ... }
//
// The declaration gives its MPI message (packing.hpp) and its datasets (h5/records.hpp). A member's
// initial value is what an absent dataset reads as.
template <class T>
concept HasFields = requires {
  T::fields([](Field, auto) {});
};

}  // namespace mlpsweep
