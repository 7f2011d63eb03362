#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cell.hpp"
#include "header.hpp"
#include "mlpsweep/data/read.hpp"
#include "text_file.hpp"

namespace mlpsweep::data {

// What a file says of a column's cells, if anything.
enum class Declared { nothing, numbers, labels };

// What a file says of its columns before its first row.
struct Heading {
  std::vector<std::string> names;  // Distinct. Without a header, numbers from 1.
  std::vector<Declared> declared;  // Empty if it says nothing.
  bool has_header = true;
  std::size_t empty_columns = 0;  // At the end of each row; they have no names.
};

// The rows of a table that is written as text.
class TextRows {
 public:
  explicit TextRows(std::unique_ptr<TextFile> file) : file_(std::move(file)) {}
  virtual ~TextRows() = default;

  // One cell for each column, alive until the next call; none at the end of the file.
  virtual std::span<const std::string_view> next() = 0;

  virtual std::string marks() const { return {}; }  // As in Table.

  const TextFile& file() const { return *file_; }
  const Heading& heading() const { return heading_; }
  NumberStyle style() const { return style_; }
  std::size_t line() const { return line_; }                  // Of the last row.
  std::size_t passed_lines() const { return passed_lines_; }  // Titles and the like, so far.

 protected:
  // Names the unnamed, and numbers the repeats of a name.
  void set_names(std::vector<std::string> names);

  std::unique_ptr<TextFile> file_;
  Heading heading_;
  NumberStyle style_;
  std::size_t line_ = 0;
  std::size_t passed_lines_ = 0;
};

std::unique_ptr<TextRows> open_text(const std::string& path, const ReadOptions& options,
                                    const Expected& expected);

std::unique_ptr<TextRows> open_arff(std::unique_ptr<TextFile> file);
std::unique_ptr<TextRows> open_delimited(std::unique_ptr<TextFile> file, const ReadOptions& options,
                                         const Expected& expected);

void require_few_columns(const std::string& path, std::size_t columns);

}  // namespace mlpsweep::data
