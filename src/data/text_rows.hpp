#pragma once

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

// The rows of a table that is written as text.
class TextRows {
 public:
  explicit TextRows(std::unique_ptr<TextFile> file) : file_(std::move(file)) {}
  virtual ~TextRows() = default;

  // One cell for each column, alive until the next call; none at the end of the file.
  virtual std::span<const std::string_view> next() = 0;

  virtual std::string marks() const { return {}; }           // As in Schema.
  virtual std::vector<std::string> passed_over() const = 0;  // Titles and the like, so far.

  const TextFile& file() const { return *file_; }
  const Heading& heading() const { return heading_; }
  NumberStyle style() const { return style_; }
  size_t line() const { return line_; }  // Of the last row.

 protected:
  std::unique_ptr<TextFile> file_;
  Heading heading_;
  NumberStyle style_;
  size_t line_ = 0;
};

std::unique_ptr<TextRows> open_text(const std::string& path, const ReadOptions& options,
                                    const Expected& expected);

std::unique_ptr<TextRows> open_arff(std::unique_ptr<TextFile> file);
std::unique_ptr<TextRows> open_delimited(std::unique_ptr<TextFile> file, const ReadOptions& options,
                                         const Expected& expected);

void require_few_columns(const std::string& path, size_t columns);

}  // namespace mlpsweep::data
