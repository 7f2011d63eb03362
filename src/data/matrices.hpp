#pragma once

#include <string>
#include <vector>

#include "cell.hpp"
#include "mlpsweep/base/matrix.hpp"
#include "mlpsweep/h5/file.hpp"
#include "text_rows.hpp"

namespace mlpsweep::data {

// The numeric arrays at the top of an HDF5 file, side by side as one table, the targets' last.
class Matrices {
 public:
  explicit Matrices(std::string path);

  const Heading& heading() const { return heading_; }  // x[1], x[2], ..., y.
  size_t rows() const { return rows_; }
  const std::string& target() const { return target_; }  // The array whose name says so, if any.
  std::string note() const;                              // Which array became which columns.

  void read(size_t first, View<double> to, const MissingCells& missing) const;

 private:
  struct Array {
    std::string name;
    h5::Dataset dataset;
    size_t rows = 0;
    size_t columns = 1;
  };

  void find_arrays();
  void keep_arrays_of_one_length();

  std::string path_;
  std::vector<Array> arrays_;
  std::vector<std::string> unused_;
  Heading heading_{.has_header = false};
  size_t rows_ = 0;
  std::string target_;
};

bool holds_matrices(const std::string& path);

}  // namespace mlpsweep::data
