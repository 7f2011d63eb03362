#pragma once

#include <pybind11/pybind11.h>

#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "mlpsweep/data/frame.hpp"
#include "mlpsweep/h5/records.hpp"

// Values on their way between C++ and Python. Arrays go through Python's buffer protocol and not
// through NumPy's C interface, so that one build serves every version of NumPy.
namespace mlpsweep::python {

namespace py = pybind11;

// A `frames.Frame`, whose arrays are read in place for as long as this lives.
class BorrowedFrame {
 public:
  explicit BorrowedFrame(const py::handle& frame);

  const Frame& frame() const { return frame_; }

 private:
  Frame frame_;
  std::vector<py::buffer_info> buffers_;
};

// Bytes that are not UTF-8, as a file's name may have, become replacement characters.
py::str to_text(std::string_view text);

// A memoryview of a copy of the numbers.
py::object to_memory(std::span<const std::byte> bytes, const std::string& format);

template <class T>
py::object to_memory(const std::vector<T>& numbers) {
  return to_memory(std::as_bytes(std::span(numbers)), py::format_descriptor<T>::format());
}

template <class T>
py::object to_python(const T& value) {
  if constexpr (Named<T>) {
    return to_text(name_of(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    return to_text(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::isfinite(value) ? py::object(py::float_(value)) : py::none();
  } else if constexpr (std::is_arithmetic_v<T>) {
    return py::cast(value);
  } else if constexpr (HasFields<T>) {
    py::dict record;
    T::fields([&](const Field& field, auto member) {
      record[to_text(field.name)] = to_python(value.*member);
    });
    return record;
  } else {
    py::list items;
    for (const auto& item : value) items.append(to_python(item));
    return items;
  }
}

// Records as the columns that a results file would have: numbers as a memoryview, text as a list,
// and an enum that the file codes as its codes and their names.
template <HasFields R>
py::dict to_columns(const std::vector<R>& records) {
  py::dict columns;
  R::fields([&]<class T, class Owner>(const Field& field, T Owner::*member) {
    const auto gathered = [&]<class Stored>(Stored) {
      std::vector<Stored> values(records.size());
      for (size_t i = 0; i < values.size(); ++i)
        values[i] = static_cast<Stored>(records[i].*member);
      return to_memory(values);
    };
    const py::str name(h5::column_name(field.name));
    if constexpr (std::is_arithmetic_v<T>) {
      columns[name] = gathered(std::conditional_t<std::is_same_v<T, bool>, std::int8_t, T>{});
    } else {
      if constexpr (Named<T>) {
        if (field.coded) {
          py::list members;
          for (const std::string_view each : names(T{})) members.append(to_text(each));
          columns[name] = py::make_tuple(gathered(std::int8_t{}), members);
          return;
        }
      }
      py::list texts;
      for (const R& record : records) texts.append(to_python(record.*member));
      columns[name] = texts;
    }
  });
  return columns;
}

}  // namespace mlpsweep::python
