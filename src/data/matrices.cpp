#include "matrices.hpp"

#include <fmt/ranges.h>
#include <algorithm>
#include <filesystem>
#include <fstream>

#include "message.hpp"

namespace mlpsweep::data {
namespace {

bool names_targets(std::string_view name) {
  return is_among(lower(name), {"y", "t", "target", "targets", "label", "labels"});
}

}  // namespace

Matrices::Matrices(std::string path) : path_(std::move(path)) {
  try {
    find_arrays();
  } catch (const h5::Error& error) {
    refuse(path_, 0, "cannot be read as HDF5: {}", error.what());
  }
  if (arrays_.empty()) {
    refuse(path_, 0, "holds no numeric array at its top; store inputs as x and targets as y");
  }
  keep_arrays_of_one_length();
  std::ranges::stable_sort(arrays_, {}, [](const Array& a) { return names_targets(a.name); });
  if (names_targets(arrays_.back().name)) target_ = arrays_.back().name;
  for (const Array& array : arrays_) {
    require_few_columns(path_, heading_.names.size() + array.columns);
    for (size_t i = 1; i <= array.columns; ++i) {
      heading_.names.push_back(array.columns > 1 ? fmt::format("{}[{}]", array.name, i)
                                                 : array.name);
    }
  }
}

void Matrices::find_arrays() {
  const h5::File file = h5::File::open(path_);
  for (const std::string& name : file.names()) {
    if (file.has_dataset(name) && file.dataset(name).is_numeric()) {
      Array array{name, file.dataset(name)};
      const std::vector<size_t> shape = array.dataset.shape();
      array.rows = array.dataset.rows();
      for (size_t axis = 1; axis < shape.size(); ++axis) {
        array.columns *= std::min(shape[axis], most_columns + 1);
        array.columns = std::min(array.columns, most_columns + 1);
      }
      if (array.rows > 0 && array.columns > 0) {
        arrays_.push_back(std::move(array));
        continue;
      }
    }
    if (names_targets(name)) refuse(path_, 0, "{} must be an array of numbers", in_quotes(name));
    unused_.push_back(printable(name));
  }
}

void Matrices::keep_arrays_of_one_length() {
  const Array& largest = *std::ranges::max_element(arrays_, {}, [](const Array& array) {
    return static_cast<double>(array.rows) * static_cast<double>(array.columns);
  });
  rows_ = largest.rows;
  for (const Array& array : arrays_) {
    if (array.rows == rows_) continue;
    if (names_targets(array.name)) {
      refuse(path_, 0, "{} has {} rows and {} has {}; each needs one row for each case{}",
             in_quotes(largest.name), rows_, in_quotes(array.name), array.rows,
             largest.columns == std::max(array.rows, array.columns) ? ", so transpose" : "");
    }
    unused_.push_back(printable(array.name));
  }
  std::erase_if(arrays_, [&](const Array& array) { return array.rows != rows_; });
}

std::string Matrices::note() const {
  std::vector<std::string> places;
  size_t before = 0;
  for (const Array& array : arrays_) {
    places.push_back(fmt::format("{} is {}", printable(array.name), before + 1));
    before += array.columns;
    if (array.columns > 1) places.back() += fmt::format("..{}", before);
  }
  std::string note = fmt::format("of the columns, {}", fmt::join(places, ", "));
  if (!unused_.empty()) note += fmt::format("; passed over {}", fmt::join(unused_, ", "));
  return note;
}

void Matrices::read(size_t first, View<double> to, const MissingCells& missing) const {
  std::vector<double> values;
  size_t before = 0;
  for (const Array& array : arrays_) {
    values.resize(to.rows * array.columns);
    try {
      array.dataset.read(first, std::span(values));
    } catch (const h5::Error& error) {
      refuse(path_, 0, "{} cannot be read: {}", in_quotes(array.name), error.what());
    }
    const double* from = values.data();
    for (size_t row = 0; row < to.rows; ++row) {
      for (size_t column = before; column < before + array.columns; ++column) {
        const double value = *from++;
        if (std::abs(value) > largest_value && !missing.has(value)) {
          refuse(path_, 0, "row {} of {} holds {}; store NaN for a missing value", first + row + 1,
                 in_quotes(heading_.names[column]), value);
        }
        to[row][column] = std::isnan(value) || missing.has(value) ? no_value : value + 0.0;
      }
    }
    before += array.columns;
  }
}

bool holds_matrices(const std::string& path) {
  std::error_code ignored;
  // Looking into a pipe would take its first bytes.
  if (!std::filesystem::is_regular_file(path, ignored) || !h5::is_hdf5(path)) return false;
  // A MATLAB file may be HDF5 too, but its matrices are transposed.
  std::string start(128, ' ');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return !start.starts_with("MATLAB ");
}

}  // namespace mlpsweep::data
