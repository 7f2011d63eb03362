// A column's labels, and the values that its cells get under them.
#include <algorithm>
#include <set>
#include <tuple>

#include "column_reader.hpp"
#include "kinds.hpp"
#include "message.hpp"

namespace mlpsweep::data {
namespace {

// A label, and what its other spellings share with it.
struct Spelling : Label {
  std::string key;

  // Numbers by value, then words.
  auto order() const {
    return is_text(*this) ? std::pair(HUGE_VAL, std::string_view(key))
                          : std::pair(number, std::string_view());
  }
};

// Case has a meaning in genotypes (AABB and aabb), and often in short symbols (mW and MW).
bool case_may_matter(std::string_view key) {
  bool has_pairs = key.size() % 2 == 0;
  for (size_t i = 0; has_pairs && i < key.size(); i += 2) has_pairs = key[i] == key[i + 1];
  return has_pairs || (key.size() <= 2 && key != "no" && key != "ok");
}

// Whether the case is one that no habit of typing gives, as in AaBb, mW or AAbb.
bool has_irregular_case(std::string_view text) {
  return std::ranges::adjacent_find(
             text, [](char a, char b) { return is_small_letter(a) && is_capital(b); }) !=
             text.end() ||
         (text.size() > 2 && is_capital(text[0]) && is_capital(text[1]) &&
          is_small_letter(text[2]));
}

// The initials of yes and no, true and false, or male and female mean the same in either case.
bool are_initials(const std::vector<Spelling>& all) {
  std::set<std::string_view> keys;
  for (const Spelling& spelling : all) keys.insert(spelling.key);
  return keys.size() == 2 &&
         is_among(fmt::format("{}/{}", *keys.begin(), *keys.rbegin()), {"n/y", "f/t", "f/m"});
}

// Spellings that differ in case are joined if that cannot be their meaning, and kept apart if it
// plainly is. Otherwise the user must say. The spellings are in order, the commonest first.
Match guess_case(const Sheet& sheet, const std::vector<Spelling>& all, const Column& column) {
  const Spelling* doubtful = nullptr;
  for (size_t i = 1; i < all.size(); ++i) {
    const Spelling& usual = all[i - 1];
    if (!is_text(usual) || usual.order() != all[i].order()) continue;
    const bool is_irregular = has_irregular_case(usual.text) || has_irregular_case(all[i].text);
    const bool may_matter = case_may_matter(usual.key);
    if (is_irregular && (may_matter || 10 * all[i].rows > usual.rows)) return Match::value;
    if (may_matter) doubtful = &usual;
  }
  if (doubtful == nullptr || are_initials(all)) return Match::folded;
  refuse(
      sheet.path, 0,
      "column {} holds both {} and {}; spell them alike, or give --categorical to keep them apart",
      in_quotes(column.name), in_quotes(doubtful->text), in_quotes((doubtful + 1)->text));
}

void give_values(Sheet& sheet, size_t index, const Column& column) {
  SheetColumn& cells = sheet.columns[index];
  const ColumnReader reader(column, sheet.missing, sheet.style, sheet.path);
  // The labels came from these very cells, so a cell that matches none is a gap such as "-".
  const auto known = [&](double value) {
    return column.kind == Kind::category && value == unseen_label ? no_value : value;
  };
  for (Word& word : cells.words) {
    if (word.rows == 0) continue;
    const std::string_view advice =
        word.line > 0 && word.line == sheet.first_line
            ? ", --categorical or --ignore; delete the row if it holds units or more names"
            : ", --categorical, --group or --ignore";
    word.value = known(reader.read(cells.text_of(word), word.line, advice));
  }
  const bool changes_numbers = column.kind == Kind::category || !std::isnan(column.no_reading);
  for (size_t row = 0; changes_numbers && cells.census.bare_numbers > 0 && row < sheet.rows();
       ++row) {
    if (double& cell = sheet.at(row, index); !std::isnan(cell)) cell = known(reader.read(cell));
  }
  cells.is_read = true;
}

// Sets the column's labels from all their spellings, which are in order, the best of each first.
void join_spellings(std::vector<Spelling> all, bool notes_case, Column& column) {
  const auto is_joined = [&](const Spelling& spelling) {
    return column.match >= (is_text(spelling) ? Match::folded : Match::value);
  };
  std::ranges::stable_sort(all, {}, [&](const Spelling& spelling) {
    return std::pair(spelling.order(), is_joined(spelling) ? "" : std::string_view(spelling.text));
  });
  for (size_t i = 0; i < all.size(); ++i) {
    const bool is_variant = i > 0 && all[i].order() == all[i - 1].order();
    if (is_variant && is_text(all[i]) && notes_case) {
      column.note = is_joined(all[i]) ? "labels that differ only in case or spacing are joined"
                                      : "labels that differ only in case are kept apart";
    }
    if (is_variant && is_joined(all[i])) continue;
    const bool keeps_text = is_text(all[i]) || !is_joined(all[i]) || column.role == Role::target;
    column.levels.push_back(keeps_text ? all[i].text : number_label(all[i].number));
  }
}

}  // namespace

void read_as_numbers(Sheet& sheet, size_t index, Column& column) {
  const Census& census = sheet.columns[index].census;
  column.kind = Kind::number;
  column.symbol = sheet.columns[index].symbol.value_or("");
  give_values(sheet, index, column);
  column.is_binary = census.is_whole && census.low == 0 && census.high == 1;
}

void read_as_labels(Sheet& sheet, size_t index, Labels labels, const ColumnRequest& request,
                    Column& column) {
  const bool are_numbers = sheet.columns[index].is_read;  // Such as the classes 1, 2 and 3.
  const bool are_codes_as_written =
      !are_numbers && (are_padded_codes(labels) || !twin_spellings(labels).empty());
  if (request.has_na_label && std::ranges::count(labels, "NA", &Label::text) == 0)
    labels.push_back({"NA"});
  std::vector<Spelling> all;
  for (Label& label : labels) {
    if (!are_numbers || !is_text(label)) all.push_back({label, folded(label.text)});
  }
  // A word is named by its commonest spelling, and a number by its first.
  std::ranges::stable_sort(all, {}, [](const Spelling& spelling) {
    return std::tuple(spelling.order(), is_text(spelling) ? ~spelling.rows : 0,
                      is_text(spelling) ? std::string_view(spelling.text) : "");
  });
  const bool keeps_case = request.kind || sheet.columns[index].declared == Declared::labels;
  column.match = request.match          ? *request.match
                 : are_codes_as_written ? Match::spelling
                 : keeps_case           ? Match::value
                                        : guess_case(sheet, all, column);
  join_spellings(std::move(all), !keeps_case, column);
  column.kind = Kind::category;
  column.is_binary = false;
  give_values(sheet, index, column);
}

}  // namespace mlpsweep::data
