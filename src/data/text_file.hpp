#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "limits.hpp"

struct gzFile_s;

namespace mlpsweep::data {

// A window that moves once over a file's text: inflated if it is gzipped, and in UTF-8.
class TextFile {
 public:
  TextFile(std::string path, const std::string& encoding);
  ~TextFile();

  const std::string& path() const { return path_; }
  std::string_view window() const { return std::string_view(text_).substr(start_); }
  bool ends_file() const { return ends_file_; }  // The window reaches the end of the file.
  size_t line() const { return line_; }          // Where the window starts, from 1.

  // About doubles the window. Earlier views of it become invalid.
  void widen();
  void advance(size_t bytes, size_t lines);

  // The line that the window starts with, without its end; false at the end of the file.
  bool take_line(std::string_view& line);

  double share_read() const;          // Roughly; 1 if the size is unknown.
  std::uint64_t file_digest() const;  // Once the window is whole.

 private:
  class Decoder;

  std::string_view read_block();
  void append_block();

  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  size_t file_bytes_ = 0;  // 0 for a pipe.
  std::string block_;
  std::uint64_t digest_ = 0;  // Of the blocks so far.
  std::unique_ptr<Decoder> decoder_;
  std::string text_;
  size_t start_ = 0;   // Of the window in `text_`.
  size_t passed_ = 0;  // Bytes of text before the window.
  size_t line_ = 1;
  bool ends_file_ = false;
};

// The length of the line end (LF, CRLF or CR) that `text` starts with, or 0.
inline size_t line_end(std::string_view text) {
  if (text.starts_with("\r\n")) return 2;
  return text.starts_with('\n') || text.starts_with('\r') ? 1 : 0;
}

size_t count_lines(std::string_view text);

// Refuses a spreadsheet, an archive or the like by its name, from the bytes that it starts with.
void require_no_other_format(const std::string& path, std::string_view start);

}  // namespace mlpsweep::data
