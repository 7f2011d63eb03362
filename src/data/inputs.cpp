#include <fmt/ranges.h>

#include <algorithm>

#include "dates.hpp"
#include "infer.hpp"
#include "message.hpp"

namespace mlpsweep::data {
namespace {

// One value among blanks is a ticked box, if at least one row in so many is blank.
constexpr size_t rows_to_a_blank = 20;
constexpr size_t fewest_identifiers = 5;

// 0 for a word such as "train", 1 for "validation" and 2 for "test".
std::optional<int> part_named(std::string_view text) {
  const std::string word = folded(text);
  if (is_among(word, {"train", "training"})) return 0;
  if (is_among(word, {"validation", "valid", "val", "dev"})) return 1;
  if (is_among(word, {"test", "testing"})) return 2;
  return std::nullopt;
}

void number_parts(Sheet& sheet, size_t index) {
  const SheetColumn& column = sheet.columns[index];
  for (size_t row = 0; row < sheet.rows(); ++row) {
    double& cell = sheet.at(row, index);
    const Word* word = column.word_in(cell);
    if (const auto part = part_named(column.text_in(cell))) {
      cell = *part;
    } else if (sheet.is_text() || !(cell == 0 || cell == 1 || cell == 2)) {
      refuse(sheet.path, word != nullptr ? word->line : 0,
             "column {} must hold train, validation or test, but row {} has {}",
             in_quotes(column.name), row + 1,
             word != nullptr    ? in_quotes(column.text_of(*word))
             : std::isnan(cell) ? "nothing"
                                : number_label(cell));
    }
  }
}

// R and pandas write row names in a first column with no name. pandas reads it as "Unnamed: 0".
bool is_index(const SheetColumn& column) {
  return column.name == "unnamed 1" || column.name.starts_with("Unnamed: 0");
}

// Settles one column that is neither a target nor named by --group, --split or --ignore.
class InputSettler {
 public:
  InputSettler(Sheet& sheet, size_t index, const Requests& requests, Table& table)
      : sheet_(sheet), index_(index), requests_(requests), table_(table) {}

  // Returns why the column is left out, or nothing.
  std::string settle() {
    if (cells_.census.filled() == 0) return "no values";
    if (cells_.declared == Declared::dates && is_guessed_) return note_dates();
    const bool are_numbers =
        (request_.kind ? *request_.kind : guess_kind(sheet_, index_)) == Kind::number;
    std::string reason = are_numbers ? settle_numbers() : settle_labels();
    if (!reason.empty()) return reason;
    column_.missing = count_gaps();
    const bool is_ticked = rows_to_a_blank * static_cast<size_t>(column_.missing) >= sheet_.rows();
    if (column_.levels.size() == 1 && !is_ticked) return "constant";
    return is_guessed_ && copies_target() ? "a copy of the target" : "";
  }

 private:
  std::string note_dates() {
    cells_.holds_dates = true;
    return "dates";
  }

  std::string settle_numbers() {
    const Census& census = cells_.census;
    const bool is_fresh = is_guessed_ && !requests_.is_format_1;
    if (is_guessed_ && is_index(cells_) && census.is_whole && census.low >= 0) return "row names";
    const auto has_padding = [&](const Word& word) { return is_padded(cells_.text_of(word)); };
    if (is_fresh && cells_.declared != Declared::numbers &&
        std::ranges::any_of(cells_.words, has_padding)) {
      const Labels labels = labels_of(sheet_, index_);
      if (are_padded_codes(labels) && std::ranges::all_of(labels, [](const Label& label) {
            return !is_text(label) || is_gap_among_numbers(label.text);
          })) {
        read_as_labels(sheet_, index_, labels, request_, column_);
        column_.note = "codes with leading zeros; for a quantity, give --numeric";
        return {};
      }
    }
    column_.no_reading = is_fresh ? guess_no_reading() : request_.no_reading;
    read_as_numbers(sheet_, index_, column_);
    if (census.numbers == 0) return "no values";
    if (census.low == census.high)  // A constant, or a ticked box.
      read_as_labels(sheet_, index_, {{number_label(census.low), census.low}}, {}, column_);
    return is_guessed_ && census.low < census.high && are_dates_as_numbers(sheet_, index_)
               ? note_dates()
               : "";
  }

  double guess_no_reading() {
    const std::vector<double> codes = codes_for_no_reading(sheet_, index_);
    if (codes.empty()) return no_value;
    if (codes.size() > 1) {
      refuse(sheet_.path, 0,
             "column {0} holds {1} and {2}, far from all its other values; give --missing {1},{2} "
             "if they mean no value, or else --numeric",
             in_quotes(column_.name), codes[0], codes[1]);
    }
    column_.note = fmt::format("{} is taken for no reading; --numeric keeps it", codes[0]);
    return codes[0];
  }

  std::string settle_labels() {
    Labels labels = labels_of(sheet_, index_);
    if (is_guessed_) {
      if (std::string reason = why_no_category(labels); !reason.empty()) return reason;
    }
    if (labels.size() > most_levels) {
      refuse(sheet_.path, 0, "column {} has more than the limit of {} categories; give --ignore",
             in_quotes(column_.name), with_commas(most_levels));
    }
    // Format 1 took a declared '?' for a missing value.
    if (requests_.is_format_1 && cells_.declared == Declared::labels)
      std::erase_if(labels, [](const Label& label) { return label.text == "?"; });
    ColumnRequest request = request_;
    request.has_na_label |=
        !request.match && table_.missing_cells.empty() && may_have_na_label(sheet_, index_, labels);
    read_as_labels(sheet_, index_, std::move(labels), request, column_);
    return {};
  }

  std::string why_no_category(const Labels& labels) {
    const Calendar calendar = calendar_of(labels);
    if (calendar != Calendar::none)
      return calendar == Calendar::dates ? note_dates() : "times of day";
    require_no_units(sheet_, index_, labels);
    const auto names_part = [](const Label& label) { return part_named(label.text).has_value(); };
    const auto names_training = [](const Label& label) { return part_named(label.text) == 0; };
    if (labels.size() > 1 && std::ranges::all_of(labels, names_part) &&
        std::ranges::any_of(labels, names_training))
      return "it names parts; see --split column:NAME";
    size_t rows = 0;
    for (const Label& label : labels) rows += label.rows;
    const auto once = static_cast<size_t>(std::ranges::count(labels, size_t{1}, &Label::rows));
    if (once == rows && is_index(cells_)) return "row names";
    if (labels.size() >= fewest_identifiers && 2 * once > rows)
      return "an identifier or free text: most rows have a label of their own";
    return labels.size() > most_levels ? fmt::format("over {} labels", with_commas(most_levels))
                                       : "";
  }

  std::int64_t count_gaps() const {
    // The census was taken before any code for no reading became a gap.
    if (!std::isnan(column_.no_reading)) return count_missing(sheet_.values(index_));
    size_t filled = cells_.census.bare_numbers;
    for (const Word& word : cells_.words) filled += std::isnan(word.value) ? 0 : word.rows;
    return static_cast<std::int64_t>(sheet_.rows() - filled);
  }

  bool copies_target() const {
    const size_t place = requests_.targets.front();
    const Column& target = table_.columns[place];
    if (column_.kind == Kind::category && column_.levels != target.levels) return false;
    for (size_t row = 0; row < sheet_.rows(); ++row) {
      double value = sheet_.value(row, place);
      if (column_.kind != target.kind)
        value = parse_number(target.levels[static_cast<size_t>(value)]);
      if (value != sheet_.value(row, index_)) return false;
    }
    return table_.columns.size() > 2;
  }

  Sheet& sheet_;
  size_t index_;
  const Requests& requests_;
  Table& table_;
  SheetColumn& cells_ = sheet_.columns[index_];
  const ColumnRequest& request_ = requests_.columns[index_];
  Column& column_ = table_.columns[index_];
  bool is_guessed_ = !request_.kind && !request_.role;
};

}  // namespace

void settle_inputs(Sheet& sheet, const Requests& requests, Table& table) {
  InputErrors errors;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    Column& column = table.columns[i];
    const ColumnRequest& request = requests.columns[i];
    column.role = request.role.value_or(Role::input);
    errors.attempt([&] {
      if (column.role == Role::part) number_parts(sheet, i);
      if (column.role != Role::input) return;
      if (std::string reason = InputSettler(sheet, i, requests, table).settle(); !reason.empty())
        column = {.name = column.name, .role = Role::left_out, .note = std::move(reason)};
    });
    if (request.role == Role::left_out) {
      SheetColumn& cells = sheet.columns[i];
      cells.holds_dates =
          cells.declared == Declared::dates ||
          (cells.census.texts > 0 && calendar_of(labels_of(sheet, i)) == Calendar::dates);
      column.note = "by --ignore";
    }
    if (!request.note.empty()) column.note = request.note;
  }
  errors.throw_if_any();
  if (requests.hidden_left_out > 0) leave_out_hidden(sheet, requests, table);
  if (table.find(Role::input) != nullptr) return;
  std::vector<std::string> reasons;
  for (const Column& column : table.columns) {
    if (column.role == Role::left_out && reasons.size() < 5)
      reasons.push_back(fmt::format("{}: {}", in_quotes(column.name), column.note));
  }
  refuse(sheet.path, 0,
         "no column is left as an input ({}); name one with --numeric or --categorical",
         fmt::join(reasons, "; "));
}

}  // namespace mlpsweep::data
