#include "hints.hpp"

#include <vector>

#include "cell.hpp"
#include "names.hpp"

namespace mlpsweep::data {
namespace {

bool names_individual(std::string_view word) {
  return is_among(word,
                  {"subject", "subj", "patient", "participant", "sample", "specimen", "person",
                   "individual", "animal", "mouse", "donor", "speaker", "user", "customer"});
}

// "patientid", but not "lipid". "PID" may be a patient or a party, and "bid" is neither.
Hint hint_of_run_together(std::string_view word) {
  if (!word.ends_with("id")) return Hint::nothing;
  word.remove_suffix(2);
  if (names_individual(word)) return Hint::individual;
  return is_among(word, {"p", "s", "r", "e", "i", "pt", "pat", "sub", "usubj", "cust", "case",
                         "client", "member", "student", "employee", "respondent", "record"})
             ? Hint::code
             : Hint::nothing;
}

// What experiments vary in even steps, and repeat.
bool names_quantity(std::string_view word) {
  return is_among(word, {"year", "month", "week", "day", "hour", "time", "age", "dose",
                         "temperature", "temp", "concentration", "depth", "distance"});
}

}  // namespace

Hint hint_of(const std::string& name, std::size_t column) {
  const std::vector<std::string> words = words_in_name(name);
  if (words.empty()) return Hint::nothing;
  if (words[0] == "unnamed" && (column == 0 || name.starts_with("Unnamed: 0"))) {
    return Hint::row_names;
  }
  if (is_among(words.back(), {"date", "timestamp", "datetime"}) || words[0] == "date") {
    return words.size() > 1 && words.end()[-2] == "to" ? Hint::nothing : Hint::date;
  }
  const bool is_id =
      is_among(words.back(), {"id", "uid", "uuid", "identifier"}) || words[0] == "id";
  const bool is_number =
      is_among(words.back(), {"no", "nr", "num", "number", "code", "key", "name"});
  if (names_quantity(words[0]) && !is_id) return Hint::quantity;
  if (names_individual(words[0]) &&
      (is_id || is_number || (words.size() == 1 && !is_digit(name.back())))) {
    return Hint::individual;
  }
  if (words.size() == 1 && is_id) return Hint::individual;
  const bool is_counter =
      is_among(words[0], {"index", "idx", "row", "rownames", "serial", "record"}) &&
      (words.size() == 1 || is_number) && !is_digit(name.back());
  return is_id || is_counter ? Hint::code : hint_of_run_together(words.back());
}

std::optional<int> part_named(std::string_view text) {
  const std::string word = folded(text);
  if (is_among(word, {"train", "training"})) return 0;
  if (is_among(word, {"validation", "valid", "val", "dev"})) return 1;
  if (is_among(word, {"test", "testing"})) return 2;
  return std::nullopt;
}

}  // namespace mlpsweep::data
