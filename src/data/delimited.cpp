#include <algorithm>

#include "dialect.hpp"
#include "message.hpp"
#include "text_rows.hpp"

namespace mlpsweep::data {
namespace {

std::optional<bool> parse_header(std::string_view option) {
  const std::string word = lower(option);
  if (word.empty()) return std::nullopt;
  if (is_among(word, {"true", "yes", "on", "1"})) return true;
  if (is_among(word, {"false", "no", "off", "0"})) return false;
  throw InputError(fmt::format("--header {}: give true or false", in_quotes(option)));
}

class DelimitedRows : public TextRows {
 public:
  DelimitedRows(std::unique_ptr<TextFile> file, const ReadOptions& options,
                const Expected& expected)
      : TextRows(std::move(file)) {
    constexpr size_t fewest_sampled_lines = 12;
    while (!file_->ends_file() && file_->window().size() <= most_line_bytes &&
           count_lines(file_->window()) < fewest_sampled_lines) {
      file_->widen();
    }
    choose_separator(options.separator, expected);
    const std::vector<Record> records =
        sample_records(file_->window(), file_->ends_file(), separator_);
    if (records.empty() && !file_->ends_file()) file_->widen();  // Refuses the overlong row.
    require_few_columns(file_->path(), usual_width(records));
    if (usual_width(records) == 0) refuse(file_->path(), 0, "holds no table");
    const size_t first_row = pass_heading(records, parse_header(options.header), expected);
    style_ = guess_number_style(std::span(records).subspan(first_row), separator_, options.decimal,
                                expected.marks, file_->path(), file_->line());
    if (!expected.is_schema) note_words(std::span(records).subspan(first_row));
  }

  std::span<const std::string_view> next() override {
    const size_t width = heading_.names.size();
    while (take_record()) {
      if (record_.cells.empty() && width == 1) record_.cells.emplace_back();
      if (record_.cells.empty()) continue;
      if (!record_.fits(width)) {
        pass_misfit();
      } else if (is_header_again()) {
        ++passed_lines_;
      } else {
        if (footer_line_ > 0 && record_.filled() > 0) refuse_width(footer_line_, 1);
        return std::span(record_.cells).first(width);
      }
    }
    return {};
  }

  std::string marks() const override {
    return style_.is_grouped ? std::string{separator_, style_.decimal} : "";
  }

  std::vector<std::string> passed_over() const override {
    if (passed_lines_ == 0) return {};
    return {count_of(passed_lines_, "line") + " of titles or notes"};
  }

 private:
  void note_words(std::span<const Record> records) {
    heading_.declared.resize(heading_.names.size());
    for (const Record& record : records) {
      for (size_t i = 0; i < std::min(record.cells.size(), heading_.declared.size()); ++i) {
        const std::string_view cell = record.cells[i];
        if (heading_.declared[i] == Declared::nothing &&
            (is_padded(cell) ||
             (std::isnan(parse_number(cell, style_)) && !is_gap_among_numbers(cell))))
          heading_.declared[i] = Declared::some_words;
      }
    }
  }

  void choose_separator(std::string_view option, const Expected& expected) {
    const std::string_view text = file_->window();
    const std::string_view first = text.substr(0, text.find_first_of("\r\n"));
    const size_t quotes = first.starts_with('"') ? 1 : 0;
    // Excel names the separator in a first line such as sep=;
    if (first.size() >= quotes + 5 && lower(first.substr(quotes, 4)) == "sep=") {
      separator_ = first[quotes + 4];
      std::string_view line;
      file_->take_line(line);
    } else if (expected.names.size() == 1 && expected.names.contains(folded(first))) {
      separator_ = '\t';  // A lone column, whose cells may hold blanks and commas.
    } else if (option.empty()) {
      separator_ = guess_separator(text, file_->ends_file());
    }
    if (!option.empty()) separator_ = parse_separator(option);
  }

  // Returns the number of records above the first row.
  size_t pass_heading(std::span<const Record> records, std::optional<bool> has_header,
                      const Expected& expected) {
    Start start = find_start(records, separator_, has_header, expected);
    for (const Record& title : records.first(start.record)) {
      passed_lines_ += title.filled() > 0 ? 1 : 0;
      file_->advance(title.bytes, title.lines);
    }
    if (start.is_doubtful) {
      refuse(file_->path(), file_->line(),
             "this row may hold the columns' names or their first values; give --header true or "
             "--header false");
    }
    heading_ = std::move(start.heading);
    if (!heading_.has_header) return start.record;
    file_->advance(records[start.record].bytes, records[start.record].lines);
    if (!std::ranges::all_of(heading_.names, is_number_in_any_style)) header_ = heading_.names;
    heading_.make_names_distinct();
    return start.record + 1;
  }

  bool take_record() {
    while (!split_record(file_->window(), file_->ends_file(), separator_, record_)) {
      if (file_->ends_file()) return false;
      file_->widen();
    }
    line_ = file_->line();
    if (record_.has_open_quote) {
      refuse(file_->path(), line_,
             "a quote opens in this row and is not closed; inside quotes, write a quote as two");
    }
    file_->advance(record_.bytes, record_.lines);
    return true;
  }

  // Files that were joined with cat have a header each.
  bool is_header_again() const {
    return !header_.empty() && std::equal(header_.begin(), header_.end(), record_.cells.begin());
  }

  // A lone piece of text is a footnote, if no row follows it.
  void pass_misfit() {
    if (record_.filled() == 0) return;
    if (!record_.is_comment()) {
      const std::string_view first = record_.cells.front();
      if (record_.cells.size() > 1 || is_number_in_any_style(first) || heading_.names.size() < 3 ||
          first.find_first_of("\t;,") != std::string_view::npos) {
        refuse_width(line_, record_.cells.size());
      }
      if (footer_line_ == 0) footer_line_ = line_;
    }
    ++passed_lines_;
  }

  [[noreturn]] void refuse_width(size_t line, size_t cells) const {
    const std::string name = separator_ == '\t'         ? "tabs"
                             : separator_ == any_blanks ? "spaces"
                                                        : in_quotes({&separator_, 1});
    refuse(file_->path(), line,
           "this row has {} and the table has {}, with {} between them; mend the row, or give "
           "--separator",
           count_of(cells, "cell"), heading_.names.size(), name);
  }

  char separator_ = ',';
  std::vector<std::string> header_;
  Record record_;
  size_t footer_line_ = 0;
  size_t passed_lines_ = 0;
};

}  // namespace

std::unique_ptr<TextRows> open_delimited(std::unique_ptr<TextFile> file, const ReadOptions& options,
                                         const Expected& expected) {
  return std::make_unique<DelimitedRows>(std::move(file), options, expected);
}

}  // namespace mlpsweep::data
