#include "text_rows.hpp"

#include <unordered_map>

#include "message.hpp"

namespace mlpsweep::data {
namespace {

// The start of the first line that is neither blank nor an ARFF comment.
std::string first_words(std::string_view text) {
  for (text = trim(text); text.starts_with('%');) {
    text = trim(text.substr(std::min(text.size(), text.find_first_of("\r\n"))));
  }
  return lower(text.substr(0, 16));
}

}  // namespace

void Heading::make_names_distinct() {
  std::unordered_map<std::string, int> uses;
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].size() > 2 && names[i].starts_with('\'') && names[i].ends_with('\'')) {
      names[i] = names[i].substr(1, names[i].size() - 2);
    }
    if (names[i].empty()) names[i] = fmt::format("unnamed {}", i + 1);
    for (int use = ++uses[names[i]]; use > 1; use = ++uses[names[i]]) {
      names[i] += fmt::format(" ({})", use);
    }
  }
}

std::unique_ptr<TextRows> open_text(const std::string& path, const ReadOptions& options,
                                    const Expected& expected) {
  auto file = std::make_unique<TextFile>(path, options.encoding);
  const std::string start = first_words(file->window());
  if (start.starts_with("@relation") || start.starts_with("@attribute")) {
    return open_arff(std::move(file));
  }
  for (const char* markup : {"{\"", "[{", "{\n", "[\n", "{\r", "[\r", "<?xml", "<!doc", "<html"}) {
    if (start.starts_with(markup)) {
      refuse(path, 0, "this is JSON, XML or a web page, not a table; save the data as CSV");
    }
  }
  return open_delimited(std::move(file), options, expected);
}

void require_few_columns(const std::string& path, size_t columns) {
  if (columns > most_columns) {
    refuse(path, 0, "has more than the limit of {} columns", with_commas(most_columns));
  }
}

}  // namespace mlpsweep::data
