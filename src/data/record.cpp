#include "record.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "cell.hpp"
#include "limits.hpp"
#include "text_file.hpp"

namespace mlpsweep::data {
namespace {

class Splitter {
 public:
  Splitter(std::string_view text, char separator, Record& record)
      : text_(text),
        separator_(separator),
        other_separator_(separator == any_blanks ? '\t' : separator),
        record_(record) {}

  // Returns where the record's line end starts.
  size_t split() {
    skip_blanks();
    if (is_at_line_end()) return at_;
    for (;;) {
      const std::string_view cell = at_ < text_.size() && text_[at_] == '"' ? quoted() : bare();
      if (record_.cells.size() <= most_columns) record_.cells.push_back(cell);
      if (is_at_line_end()) return at_;
      ++at_;
      skip_blanks();
      if (separator_ == any_blanks && is_at_line_end()) return at_;
    }
  }

 private:
  bool ends_cell(char c) const {
    return c == separator_ || c == other_separator_ || c == '\n' || c == '\r';
  }
  // How many of eight bytes come before the first separator or control character. Subtracting from
  // a byte sets its top bit if it was smaller, and the borrow can only spoil later bytes.
  size_t count_plain(const char* bytes) const {
    static_assert(std::endian::native == std::endian::little);
    constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
    const auto below = [](std::uint64_t word, int bound) {
      return (word - bound * ones) & ~word & 0x80 * ones;
    };
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return std::countr_zero(below(word, ' ') |
                            below(word ^ static_cast<unsigned char>(separator_) * ones, 1)) /
           8;
  }
  bool is_at_line_end() const {
    return at_ == text_.size() || text_[at_] == '\n' || text_[at_] == '\r';
  }
  void skip_blanks() {
    while (at_ < text_.size() &&
           (text_[at_] == ' ' || (text_[at_] == '\t' && separator_ != '\t'))) {
      ++at_;
    }
  }

  std::string_view bare() {
    size_t end = at_;
    // Eight bytes at a time, since a loop over single ones mispredicts the end of most cells.
    for (size_t plain = 8; plain == 8 && end + 8 <= text_.size(); end += plain)
      plain = count_plain(&text_[end]);
    while (end < text_.size() && !ends_cell(text_[end])) ++end;
    const std::string_view cell(text_.data() + at_, end - at_);
    at_ = end;
    const auto is_plain = [](char c) { return static_cast<signed char>(c) > ' '; };
    return cell.empty() || (is_plain(cell.front()) && is_plain(cell.back())) ? cell : strip(cell);
  }

  std::string_view quoted() {
    const size_t open = at_;
    size_t close = text_.find('"', open + 1);
    bool has_escapes = false;
    while (close != std::string_view::npos && text_.substr(close).starts_with("\"\"")) {
      has_escapes = true;
      close = text_.find('"', close + 2);
    }
    if (close == std::string_view::npos) {
      record_.has_open_quote = true;
      at_ = text_.size();
      return {};
    }
    const std::string_view inside = text_.substr(open + 1, close - open - 1);
    const size_t lines = count_lines(inside);
    at_ = close + 1;
    if (separator_ != any_blanks) skip_blanks();
    if (at_ < text_.size() && !ends_cell(text_[at_])) {
      // The cell only starts with a quotation. If that spans lines, a stray quote swallowed rows.
      record_.has_open_quote |= lines > 0;
      record_.has_text_after_quote = true;
      at_ = open;
      return bare();
    }
    record_.lines += lines;
    return strip(has_escapes ? unescape(inside) : inside);
  }

  std::string_view unescape(std::string_view inside) {
    std::string& cell = record_.unescaped.emplace_front();
    for (size_t i = 0; i < inside.size(); i += inside[i] == '"' ? 2 : 1) cell += inside[i];
    return cell;
  }

  std::string_view text_;
  char separator_;
  char other_separator_;
  Record& record_;
  size_t at_ = 0;
};

}  // namespace

size_t Record::filled() const {
  return cells.size() - static_cast<size_t>(std::ranges::count(cells, std::string_view()));
}

bool Record::fits(size_t width) const {
  return cells.size() >= width &&
         std::all_of(cells.begin() + static_cast<std::ptrdiff_t>(width), cells.end(),
                     [](std::string_view cell) { return cell.empty(); });
}

bool Record::is_comment() const {
  return !cells.empty() &&
         (cells[0] == "#" || cells[0].starts_with("# ") || cells[0].starts_with("##"));
}

bool split_record(std::string_view text, bool ends_file, char separator, Record& record) {
  record.cells.clear();
  record.unescaped.clear();
  record.lines = 1;
  record.has_open_quote = record.has_text_after_quote = false;
  const size_t end = Splitter(text, separator, record).split();
  record.bytes = end + line_end(text.substr(end));
  return ends_file ? !text.empty() : end + 1 < text.size();
}

std::vector<Record> sample_records(std::string_view text, bool ends_file, char separator) {
  constexpr size_t most_records = 2000;
  std::vector<Record> records;
  size_t cells = 0;
  for (Record record; records.size() < most_records && cells < 4 * most_columns &&
                      split_record(text, ends_file, separator, record);
       record = {}) {
    text.remove_prefix(record.bytes);
    cells += record.cells.size();
    records.push_back(std::move(record));
  }
  return records;
}

}  // namespace mlpsweep::data
