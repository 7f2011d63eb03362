#include "text_file.hpp"

#include <iconv.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <utility>

#include "limits.hpp"
#include "message.hpp"
#include "mlpsweep/base/digest.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/data/read.hpp"

namespace mlpsweep::data {
namespace {

using std::size_t;

constexpr size_t block_bytes = size_t{1} << 18;

// Tables of little but zeros shrink about 300 times, and deflate's limit is 1,032.
constexpr size_t most_inflation = 500;
constexpr size_t freely_inflated_bytes = 32'000'000;

// Reads blocks of one size, so that the digest is the same through a pipe.
class Blocks {
 public:
  explicit Blocks(const std::string& path) : path_(path), file_(std::fopen(path.c_str(), "rb")) {
    if (!file_) fail();
  }

  std::string_view next() {
    const size_t size = std::fread(block_.data(), 1, block_.size(), file_.get());
    if (std::ferror(file_.get()) != 0) fail();
    const std::string_view bytes(block_.data(), size);
    if (size > 0) digest_ = digest(bytes, digest_);
    return bytes;
  }

  std::uint64_t digest_so_far() const { return digest_; }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  [[noreturn]] void fail() const { refuse(path_, 0, "cannot be read: {}", std::strerror(errno)); }

  std::string path_;
  std::unique_ptr<std::FILE, Close> file_;
  std::string block_ = std::string(block_bytes, '\0');
  std::uint64_t digest_ = 0;
};

bool is_ascii(std::string_view bytes) {
  unsigned char all = 0;
  for (const char byte : bytes) all |= static_cast<unsigned char>(byte);
  return all < 0x80;
}

}  // namespace

class TextFile::Bytes {
 public:
  explicit Bytes(const std::string& path) : path_(path), blocks_(path), unread_(blocks_.next()) {
    std::error_code no_size;
    size_ = std::filesystem::file_size(path, no_size);
    if (no_size) size_ = 0;
    is_gzip_ = unread_.starts_with("\x1f\x8b");
    if (is_gzip_ && inflateInit2(&gzip_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;
  ~Bytes() { inflateEnd(&gzip_); }

  // Empty at the end of the file.
  std::string_view next() {
    for (;;) {
      if (unread_.empty()) unread_ = blocks_.next();
      if (unread_.empty() && !is_inside_member_) return {};
      const size_t before = unread_.size();
      const std::string_view bytes = is_gzip_ ? inflate_some() : std::exchange(unread_, {});
      taken_ += before - unread_.size();
      given_ += bytes.size();
      if (given_ > freely_inflated_bytes && given_ > most_inflation * taken_) {
        refuse(path_, 0, "inflates more than {} times; if it is a table, gunzip it first",
               most_inflation);
      }
      if (!bytes.empty()) return bytes;
    }
  }

  double share_taken() const {
    return taken_ < size_ ? static_cast<double>(taken_) / static_cast<double>(size_) : 1;
  }
  std::uint64_t file_digest() const { return blocks_.digest_so_far(); }

 private:
  std::string_view inflate_some() {
    if (!is_inside_member_ && unread_.starts_with('\0')) {  // Tape and tar pad a file with zeros.
      unread_.remove_prefix(std::min(unread_.size(), unread_.find_first_not_of('\0')));
      return {};
    }
    inflated_.resize(block_bytes);
    gzip_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(unread_.data()));
    gzip_.avail_in = static_cast<uInt>(unread_.size());
    gzip_.next_out = reinterpret_cast<Bytef*>(inflated_.data());
    gzip_.avail_out = block_bytes;
    const int status = inflate(&gzip_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      refuse(path_, 0, "the gzip data is cut short or damaged; copy the file again");
    }
    is_inside_member_ = status == Z_OK;
    if (!is_inside_member_) inflateReset(&gzip_);  // bgzip and cat write one after another.
    unread_.remove_prefix(unread_.size() - gzip_.avail_in);
    return {inflated_.data(), block_bytes - gzip_.avail_out};
  }

  std::string path_;
  Blocks blocks_;
  std::string_view unread_;
  size_t size_ = 0;
  size_t taken_ = 0;
  size_t given_ = 0;
  bool is_gzip_ = false;
  bool is_inside_member_ = false;
  z_stream gzip_{};
  std::string inflated_;
};

class TextFile::Decoder {
 public:
  explicit Decoder(const std::string& encoding)
      : name(encoding.empty() ? "UTF-8" : encoding), iconv_(iconv_open("UTF-8", name.c_str())) {
    if (reinterpret_cast<std::intptr_t>(iconv_) == -1) {
      throw InputError(
          fmt::format("--encoding {} is unknown; `iconv -l` lists the names", in_quotes(encoding)));
    }
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { iconv_close(iconv_); }

  // Appends as much as is valid, and says whether all was. No bytes stand for the file's end.
  bool append(std::string_view bytes, std::string& text) {
    if (name == "UTF-8" && unfinished_.empty() && is_ascii(bytes)) {  // Far faster than iconv.
      text += bytes;
      return true;
    }
    if (bytes.empty() && !unfinished_.empty()) return false;
    unfinished_ += bytes;
    // With no input, iconv gives up a letter that it held back in case an accent followed.
    char* from = bytes.empty() ? nullptr : unfinished_.data();
    size_t left = unfinished_.size();
    size_t room = 4 * left + 16;
    text.resize(text.size() + room);
    char* to = text.data() + text.size() - room;
    const bool is_valid =
        iconv(iconv_, &from, &left, &to, &room) != static_cast<size_t>(-1) || errno == EINVAL;
    text.resize(text.size() - room);
    unfinished_.erase(0, unfinished_.size() - left);
    return is_valid;
  }

  const std::string name;

 private:
  iconv_t iconv_;
  std::string unfinished_;  // A character that the block's end cut.
};

TextFile::TextFile(std::string path, const std::string& encoding)
    : path_(std::move(path)),
      bytes_(std::make_unique<Bytes>(path_)),
      decoder_(std::make_unique<Decoder>(encoding)) {
  widen();
  if (constexpr std::string_view bom = "\xef\xbb\xbf"; window().starts_with(bom)) {
    advance(bom.size(), 0);
  }
}

TextFile::~TextFile() = default;

void TextFile::append_block() {
  const std::string_view bytes = bytes_->next();
  const size_t old_size = text_.size();
  if (old_size + passed_ == 0) require_no_other_format(path_, bytes);
  const bool is_valid = decoder_->append(bytes, text_);
  const size_t nul = text_.find('\0', old_size);
  if (!is_valid || nul != std::string::npos) {
    refuse(path_, line_ + count_lines(std::string_view(text_).substr(0, nul)),
           "this is not {} text{}; name its encoding, as in --encoding windows-1252 or --encoding "
           "utf-16, or save it as CSV in UTF-8",
           decoder_->name, nul != std::string::npos ? " (it holds a NUL byte)" : "");
  }
  is_whole_ = bytes.empty();
}

void TextFile::widen() {
  text_.erase(0, std::exchange(start_, 0));
  if (text_.size() > most_line_bytes) {
    refuse(path_, line_, "this row is longer than the limit of {}; is a quote left open?",
           bytes_text(most_line_bytes));
  }
  const size_t wanted = std::clamp(2 * text_.size(), block_bytes, most_line_bytes + 1);
  while (!is_whole_ && text_.size() < wanted) append_block();
}

void TextFile::advance(size_t bytes, size_t lines) {
  start_ += bytes;
  passed_ += bytes;
  line_ += lines;
}

bool TextFile::take_line(std::string_view& line) {
  for (;; widen()) {
    const std::string_view text = window();
    const auto length = static_cast<size_t>(
        std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin());
    if (length + 1 >= text.size() && !is_whole_) continue;
    line = text.substr(0, length);
    advance(length + line_end(text.substr(length)), 1);
    return !text.empty();
  }
}

double TextFile::share_read() const {
  return bytes_->share_taken() * static_cast<double>(passed_ + 1) /
         static_cast<double>(passed_ + 1 + window().size());
}

std::uint64_t TextFile::file_digest() const { return bytes_->file_digest(); }

size_t count_lines(std::string_view text) {
  return static_cast<size_t>(
      std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r')));
}

}  // namespace mlpsweep::data

std::uint64_t mlpsweep::digest_of_file(const std::string& path) {
  data::Blocks blocks(path);
  while (!blocks.next().empty()) continue;
  return blocks.digest_so_far();
}
