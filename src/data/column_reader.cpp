#include "column_reader.hpp"

#include "message.hpp"

namespace mlpsweep::data {
namespace {

// Programs spell the same two values in many ways, and a table often passes through several.
std::optional<size_t> truth_of(std::string_view text) {
  const std::string word = folded(text.substr(0, 8));
  if (is_among(word, {"false", "f", "no", "n", "0"})) return 0;
  if (is_among(word, {"true", "t", "yes", "y", "1"})) return 1;
  return std::nullopt;
}

}  // namespace

ColumnReader::ColumnReader(const Column& column, const MissingCells& missing, NumberStyle style,
                           std::string_view path)
    : column_(&column), missing_(&missing), style_(style), path_(path), labels_(column.levels) {
  const bool holds_truths =
      column.levels.size() <= 2 &&
      std::ranges::all_of(column.levels, [](auto& label) { return truth_of(label).has_value(); });
  for (double level = 0; const std::string& label : column.levels) {
    // Of labels that are one number, such as 3.1 and 3.10, the number itself means the plainest.
    for (const double number : {parse_number(label), parse_number(label, style)}) {
      if (std::isnan(number)) continue;
      level_of_number_.emplace(number, level);
      if (label == number_label(number)) level_of_number_[number] = level;
    }
    if (holds_truths) level_of_truth_.at(truth_of(label).value_or(0)) = level;
    ++level;
  }
  for (size_t truth = 0; truth < 2 && column.kind == Kind::category; ++truth)
    level_of_number_.emplace(static_cast<double>(truth), level_of_truth_.at(truth));
}

double ColumnReader::read(double number) const {
  if (std::isnan(number) || number == column_->no_reading || missing_->has(number)) return no_value;
  if (column_->kind == Kind::number) return number;
  const auto level = level_of_number_.find(number);
  return level == level_of_number_.end() ? unseen_label : level->second;
}

double ColumnReader::read(std::string_view text, size_t line, std::string_view advice) const {
  const double number = parse_number(text, style_);
  if (text.empty() || missing_->has(number)) return no_value;
  if (column_->kind == Kind::category) return read_label(text, number);
  if (!std::isnan(number)) {
    if (number != 0) require_unit(text, line);
    return read(number);
  }
  if (missing_->has(text) || is_gap_among_numbers(text)) return no_value;
  if (const auto truth = truth_of(text); truth && column_->is_binary)
    return static_cast<double>(*truth);
  refuse(path_, line, "column {} is numeric, but this cell holds {}; mend it, or give {}{}",
         in_quotes(column_->name), in_quotes(text),
         is_number_in_any_style(text) ? "--decimal" : "--missing", advice);
}

double ColumnReader::read_label(std::string_view text, double number) const {
  const std::optional<size_t> level = labels_.find(text);
  // "NA" is missing unless the schema has it as a label, in just that spelling.
  if (level && column_->levels[*level] == text) return static_cast<double>(*level);
  if (!std::isnan(number)) return read(number);
  if (missing_->has(text)) return no_value;
  if (level) return static_cast<double>(*level);
  if (column_->role == Role::target && is_gap_among_numbers(text)) return no_value;
  const std::optional<size_t> truth = truth_of(text);
  return truth ? level_of_truth_.at(*truth) : unseen_label;
}

// A currency's sign may come or go, but 70 and 70% are different numbers.
void ColumnReader::require_unit(std::string_view text, size_t line) const {
  const std::string_view own = symbol_of(text);
  const std::string_view usual = column_->symbol;
  if (own == usual || (own.empty() && usual != "%") || (usual.empty() && own != "%")) return;
  refuse(path_, line, "column {} has numbers with {}, but this cell holds {}; write them alike",
         in_quotes(column_->name), usual.empty() ? "no sign" : usual, in_quotes(text));
}

}  // namespace mlpsweep::data
