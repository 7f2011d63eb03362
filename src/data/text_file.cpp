#include "text_file.hpp"

#include <iconv.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <utility>

#include "message.hpp"
#include "mlpsweep/base/digest.hpp"
#include "mlpsweep/data/read.hpp"

namespace mlpsweep::data {
namespace {

constexpr size_t block_bytes = size_t{1} << 18;  // Stored digests of files depend on it.

// Tables of little but zeros shrink about 300 times, and deflate's limit is 1,032.
constexpr size_t most_inflation = 500;
constexpr size_t freely_inflated_bytes = 32'000'000;

[[noreturn]] void refuse_unreadable(const std::string& path) {
  refuse(path, 0, "cannot be read: {}", std::strerror(errno));
}

bool is_ascii(std::string_view bytes) {
  unsigned char all = 0;
  for (const char byte : bytes) all |= static_cast<unsigned char>(byte);
  return all < 0x80;
}

}  // namespace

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
      file_(gzopen(path_.c_str(), "rb"), gzclose),
      block_(block_bytes, '\0') {
  if (!file_) refuse_unreadable(path_);
  gzbuffer(file_.get(), block_bytes / 2);  // The most that lets zlib write straight into a block.
  decoder_ = std::make_unique<Decoder>(encoding);
  std::error_code is_pipe;
  file_bytes_ = std::filesystem::file_size(path_, is_pipe);
  if (is_pipe) file_bytes_ = 0;
  widen();
  if (constexpr std::string_view bom = "\xef\xbb\xbf"; window().starts_with(bom)) {
    advance(bom.size(), 0);
  }
}

TextFile::~TextFile() = default;

// zlib inflates a gzipped file, and passes any other on as it is.
std::string_view TextFile::read_block() {
  const int size = gzread(file_.get(), block_.data(), block_bytes);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) refuse_unreadable(path_);
  if (status != Z_OK)
    refuse(path_, 0, "the gzip data is cut short or damaged; copy the file again");
  const auto inflated = static_cast<size_t>(gztell(file_.get()));
  if (inflated > freely_inflated_bytes &&
      inflated / most_inflation > static_cast<size_t>(gzoffset(file_.get()))) {
    refuse(path_, 0, "inflates more than {} times; if it is a table, gunzip it first",
           most_inflation);
  }
  const std::string_view bytes(block_.data(), static_cast<size_t>(size));
  if (size > 0) digest_ = digest(bytes, digest_);
  return bytes;
}

void TextFile::append_block() {
  const std::string_view bytes = read_block();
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
  ends_file_ = bytes.empty();
}

void TextFile::widen() {
  text_.erase(0, std::exchange(start_, 0));
  if (text_.size() > most_line_bytes) {
    refuse(path_, line_, "this row is longer than the limit of {}; is a quote left open?",
           bytes_text(most_line_bytes));
  }
  const size_t wanted = std::clamp(2 * text_.size(), block_bytes, most_line_bytes + 1);
  while (!ends_file_ && text_.size() < wanted) append_block();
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
    if (length + 1 >= text.size() && !ends_file_) continue;
    line = text.substr(0, length);
    advance(length + line_end(text.substr(length)), 1);
    return !text.empty();
  }
}

double TextFile::share_read() const {
  const double share_taken = file_bytes_ > 0 ? static_cast<double>(gzoffset(file_.get())) /
                                                   static_cast<double>(file_bytes_)
                                             : 1;
  return std::min(1.0, share_taken) * static_cast<double>(passed_ + 1) /
         static_cast<double>(passed_ + 1 + window().size());
}

// A pipe cannot be read again, so there the inflated bytes stand for the gzipped ones.
std::uint64_t TextFile::file_digest() const {
  return gzdirect(file_.get()) != 0 || file_bytes_ == 0 ? digest_ : digest_of_file(path_);
}

size_t count_lines(std::string_view text) {
  return static_cast<size_t>(
      std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r')));
}

}  // namespace mlpsweep::data

std::uint64_t mlpsweep::digest_of_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string block(data::block_bytes, '\0');
  std::uint64_t result = 0;
  while (const std::streamsize size = file.read(block.data(), std::ssize(block)).gcount())
    result = digest(std::string_view(block.data(), static_cast<size_t>(size)), result);
  if (!file.eof()) data::refuse_unreadable(path);
  return result;
}
