#pragma once

#include <array>
#include <string_view>
#include <unordered_map>

#include "cell.hpp"
#include "mlpsweep/data/schema.hpp"
#include "names.hpp"

namespace mlpsweep::data {

inline constexpr double unseen_label = -1;

// Turns one column's cells into values as its schema says, for training and new rows alike. A value
// depends on its cell alone. The arguments must outlive the reader.
class ColumnReader {
 public:
  ColumnReader(const Column& column, const MissingCells& missing, NumberStyle style,
               std::string_view path);

  double read(double number) const;
  // Throws InputError for a word among numbers, or a number in another unit. The `advice` ends the
  // message about a word.
  double read(std::string_view text, size_t line, std::string_view advice = {}) const;

 private:
  double read_label(std::string_view text, double number) const;
  void require_unit(std::string_view text, size_t line) const;

  const Column* column_;
  const MissingCells* missing_;
  NumberStyle style_;
  std::string_view path_;
  NameIndex labels_;
  std::unordered_map<double, double> level_of_number_;
  std::array<double, 2> level_of_truth_{unseen_label, unseen_label};
};

}  // namespace mlpsweep::data
