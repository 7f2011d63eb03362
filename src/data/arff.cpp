#include <algorithm>
#include <forward_list>
#include <set>

#include "message.hpp"
#include "text_rows.hpp"

namespace mlpsweep::data {
namespace {

// Weka's format: @attribute lines, then @data and a row on each line, whole or sparse.
class ArffRows : public TextRows {
 public:
  explicit ArffRows(std::unique_ptr<TextFile> file) : TextRows(std::move(file)) {
    std::vector<std::string> names;  // `heading_` gets them at @data.
    for (;;) {
      if (!take_tokens()) refuse(file_->path(), 0, "this ARFF file has no @data line");
      const std::string keyword = lower(tokens_.front());
      if (keyword == "@data") break;
      if (keyword == "@attribute" && tokens_.size() >= 3) {
        names.emplace_back(tokens_[1]);
        require_few_columns(file_->path(), names.size());
        declare();
      } else if (keyword == "@attribute" || !keyword.starts_with('@')) {
        refuse(file_->path(), line_, "expected @attribute with a name and a type, or @data");
      }
    }
    if (names.empty()) refuse(file_->path(), line_, "no @attribute comes before @data");
    heading_.names = std::move(names);
    heading_.make_names_distinct();
  }

  std::span<const std::string_view> next() override {
    if (!take_tokens()) return {};
    // A weight in braces may end the row.
    if (tokens_.size() > 3 && tokens_.end()[-3] == "{" && tokens_.back() == "}") {
      weights_ += parse_number(tokens_.end()[-2]) != 1 ? 1 : 0;
      tokens_.resize(tokens_.size() - 3);
    }
    if (is_sparse_) spread_out();
    if (tokens_.size() != attributes_.size()) {
      refuse(file_->path(), line_,
             "this row has {} for {}; quote values that hold spaces, and write ? for a missing one",
             counted(std::ssize(tokens_), "value"), counted(std::ssize(attributes_), "attribute"));
    }
    for (size_t i = 0; i < tokens_.size(); ++i) {
      const auto& labels = attributes_[i].labels;
      if (tokens_[i] == "?" && !(is_quoted(tokens_[i]) && labels.contains("?"))) {
        tokens_[i] = {};
      } else if (!labels.empty() && !labels.contains(tokens_[i])) {
        refuse(file_->path(), line_, "{} is not among the values that @attribute {} lists",
               in_quotes(tokens_[i]), in_quotes(heading_.names[i]));
      }
    }
    return tokens_;
  }

  std::vector<std::string> passed_over() const override {
    if (weights_ == 0) return {};
    return {"the weights of " + counted(weights_, "row")};
  }

 private:
  struct Attribute {
    std::set<std::string, std::less<>> labels;
    std::string omitted = "0";  // What a sparse row means by leaving it out.
  };

  bool is_quoted(std::string_view token) const {
    return std::ranges::any_of(
        unescaped_, [&](const std::string& text) { return text.data() == token.data(); });
  }

  // A comment may touch the last word of a line. Elsewhere % is part of a word, as in 5%.
  bool may_end_in_comment(std::string_view token) const {
    if (heading_.names.empty())
      return token.starts_with('@') || (tokens_.size() == 2 && !token.starts_with('{'));
    return !is_sparse_ && tokens_.size() + 1 == attributes_.size() &&
           !attributes_.back().labels.contains(token);
  }

  void declare() {
    const std::string type = lower(tokens_[2]);
    Attribute& attribute = attributes_.emplace_back();
    if (type == "{" && tokens_.size() > 4 && tokens_.back() == "}") {
      for (size_t i = 3; i + 1 < tokens_.size(); ++i) attribute.labels.emplace(tokens_[i]);
      attribute.omitted = tokens_[3];
      heading_.declared.push_back(Declared::labels);
    } else if (type == "numeric" || type == "real" || type == "integer") {
      heading_.declared.push_back(Declared::numbers);
    } else if (type == "string" || type == "date") {
      heading_.declared.push_back(Declared::some_words);
    } else {
      refuse(file_->path(), line_,
             "the type of attribute {} must be numeric, string, date or a list in braces",
             in_quotes(tokens_[1]));
    }
  }

  // From {index value, ...}.
  void spread_out() {
    std::vector<std::string_view> cells;
    cells.reserve(attributes_.size());
    for (const Attribute& attribute : attributes_) cells.emplace_back(attribute.omitted);
    bool is_valid = tokens_.size() % 2 == 0 && tokens_.back() == "}";
    for (size_t i = 1; is_valid && i + 1 < tokens_.size(); i += 2) {
      const double index = parse_number(tokens_[i]);
      is_valid = index >= 0 && index < static_cast<double>(cells.size()) && is_whole(index);
      if (is_valid) cells[static_cast<size_t>(index)] = tokens_[i + 1];
    }
    if (!is_valid) {
      refuse(file_->path(), line_,
             "a sparse row must be {{index value, ...}}, with indices from 0 to {}",
             cells.size() - 1);
    }
    tokens_ = std::move(cells);
  }

  // Of the next line that has any.
  bool take_tokens() {
    tokens_.clear();
    unescaped_.clear();
    while (tokens_.empty()) {
      line_ = file_->line();
      std::string_view line;
      if (!file_->take_line(line)) return false;
      is_sparse_ = trim(line).starts_with('{');
      for (;;) {
        line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t,")));
        if (line.empty() || line.front() == '%' || tokens_.size() > 3 * most_columns) break;
        tokens_.push_back(take_token(line));
      }
    }
    return true;
  }

  std::string_view take_token(std::string_view& line) {
    const char first = line.front();
    if (first != '"' && first != '\'') {
      const auto ends = [](char c) {
        return c == ',' || c == ' ' || c == '\t' || c == '{' || c == '}';
      };
      const auto length = static_cast<size_t>(std::ranges::find_if(line, ends) - line.begin());
      const std::string_view token = line.substr(0, std::max<size_t>(1, length));
      const size_t comment = token.find('%');
      const bool has_comment = comment != std::string_view::npos && may_end_in_comment(token);
      line.remove_prefix(has_comment ? line.size() : token.size());
      return has_comment ? token.substr(0, comment) : token;
    }
    std::string& token = unescaped_.emplace_front();
    size_t at = 1;
    for (; at < line.size() && line[at] != first; ++at) {
      if (line[at] == '\\' && at + 1 < line.size()) ++at;
      token += line[at];
    }
    if (at == line.size()) refuse(file_->path(), line_, "a quote on this line is not closed");
    line.remove_prefix(at + 1);
    return strip(token);
  }

  std::vector<Attribute> attributes_;
  std::vector<std::string_view> tokens_;
  std::forward_list<std::string> unescaped_;
  bool is_sparse_ = false;
  long long weights_ = 0;
};

}  // namespace

std::unique_ptr<TextRows> open_arff(std::unique_ptr<TextFile> file) {
  return std::make_unique<ArffRows>(std::move(file));
}

}  // namespace mlpsweep::data
