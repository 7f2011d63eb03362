#include "dates.hpp"

#include <array>
#include <chrono>

#include "mlpsweep/base/text.hpp"

namespace mlpsweep::data {
namespace {

constexpr size_t most_tried_labels = 200;
constexpr size_t most_doubtful_labels = 12;
constexpr size_t most_times_of_day = 100;

struct Digits {
  int value = 0;
  size_t length = 0;
};

// The pieces of a date and a time of day, in any of the usual spellings.
class Stamp {
 public:
  explicit Stamp(std::string_view text) : rest_(text), is_valid_(text.size() <= 48) {
    while (is_valid_ && !rest_.empty()) take_piece();
    if (count_ == 1 && numbers_[0].length == 8 && has_clock_) {
      const int all = numbers_[0].value;
      numbers_ = {{{all / 10'000, 4}, {all / 100 % 100, 2}, {all % 100, 2}}};
      count_ = 3;
    }
    is_doubtful = !has_clock_ && (month_ > 0 ? count_ < 2 : count_ < 3 || has_short_year(text));
  }

  bool is_clock() const { return is_valid_ && has_clock_ && count_ == 0 && month_ == 0; }

  // Seconds since 1970, or NaN. Where digits leave it open, reading 0 has the day first, 1 the
  // month and 2 the year.
  double seconds(size_t reading) const {
    const auto [a, b, c] = numbers_;
    if (!is_valid_) return no_value;
    if (is_clock()) return clock_;
    if (month_ > 0 && count_ == 1) return seconds_of(a, month_, 1);
    if (month_ > 0 && count_ == 2)
      return a.length == 4 ? seconds_of(a, month_, b.value) : seconds_of(b, month_, a.value);
    if (month_ > 0) return no_value;
    if (count_ == 2 && a.length + b.length == 6)
      return a.length == 4 ? seconds_of(a, b.value, 1) : seconds_of(b, a.value, 1);
    if (count_ != 3) return no_value;
    if (a.length == 4 || (reading == 2 && c.length == 2)) return seconds_of(a, b.value, c.value);
    return reading == 0   ? seconds_of(c, b.value, a.value)
           : reading == 1 ? seconds_of(c, a.value, b.value)
                          : no_value;
  }

  bool is_doubtful = false;  // It may as well be a version or a season, as 1.2.10 and 2010-11 may.

 private:
  bool has_short_year(std::string_view text) const {
    return numbers_[0].length < 4 && numbers_[2].length < 4 && text.find('/') == text.npos;
  }

  double seconds_of(Digits year, int month, int day) const {
    namespace chrono = std::chrono;
    const int full = year.length == 4 ? year.value : year.value + (year.value < 69 ? 2000 : 1900);
    if ((year.length != 2 && year.length != 4) || full < 1500 || full > 2300 || month > 12 ||
        day > 31)
      return no_value;
    const chrono::year_month_day date = chrono::year(full) / month / day;
    return date.ok()
               ? 86'400.0 * static_cast<double>(chrono::sys_days(date).time_since_epoch().count()) +
                     clock_
               : no_value;
  }

  Digits take_digits() {
    const std::string_view digits = take_while(rest_, is_digit);
    is_valid_ = is_valid_ && !digits.empty() && digits.size() <= 9;
    return {parse_whole<int>(digits).value_or(0), digits.size()};
  }

  void take_clock(int hours) {
    const Digits minutes = take_digits();
    clock_ = 3600.0 * hours + 60.0 * minutes.value +
             (take_prefix(rest_, {":"}) ? take_digits().value : 0);
    if (take_prefix(rest_, {"."})) {
      const Digits fraction = take_digits();
      clock_ += fraction.value / std::pow(10, fraction.length);
    }
    is_valid_ = is_valid_ && hours <= 24 && minutes.value < 60;
    has_clock_ = true;
  }

  void take_offset(double sign) {
    const Digits hours = take_digits();
    const int minutes =
        hours.length == 4
            ? hours.value / 100 * 60 + hours.value % 100
            : 60 * hours.value + (take_prefix(rest_, {":"}) ? take_digits().value : 0);
    clock_ -= sign * 60 * minutes;
  }

  void take_word() {
    const std::string word = lower(take_while(rest_, is_letter));
    const auto starts = [&](std::string_view name) {
      return word.size() >= 3 && name.starts_with(word);
    };
    const WordList months{"january", "february", "march",     "april",   "may",      "june",
                          "july",    "august",   "september", "october", "november", "december"};
    const WordList days{"monday", "tuesday",  "wednesday", "thursday",
                        "friday", "saturday", "sunday"};
    if (const auto* month = std::ranges::find_if(months, starts); month != months.end()) {
      month_ = static_cast<int>(month - months.begin()) + 1;
    } else if (word == "q" && !rest_.empty() && rest_.front() >= '1' && rest_.front() <= '4') {
      month_ = 3 * (rest_.front() - '0') - 2;
      rest_.remove_prefix(1);
    } else if (has_clock_ && (word == "am" || word == "pm")) {
      clock_ = std::fmod(clock_, 43'200) + (word == "pm" ? 43'200 : 0);
    } else {
      const bool may_be_zone = has_clock_ && word.size() <= 4;
      is_valid_ = may_be_zone || is_among(word, {"t", "st", "nd", "rd", "th", "of", "at"}) ||
                  std::ranges::any_of(days, starts);
    }
  }

  void take_piece() {
    const char first = rest_.front();
    if (is_letter(first)) return take_word();
    if (!is_digit(first)) {
      rest_.remove_prefix(1);
      if (has_clock_ && count_ > 0 && (first == '+' || first == '-'))
        return take_offset(first == '+' ? 1 : -1);
      is_valid_ =
          is_wide(first) || std::string_view(" -/.,'_").find(first) != std::string_view::npos;
      return;
    }
    const Digits digits = take_digits();
    if (!has_clock_ && digits.length <= 2 && take_prefix(rest_, {":"}))
      return take_clock(digits.value);
    if (count_ == 1 && numbers_[0].length == 8 && digits.length == 6) {  // 20240131T101500.
      const int hours = digits.value / 10'000;
      const int minutes = digits.value / 100 % 100;
      clock_ = 3600.0 * hours + 60.0 * minutes + digits.value % 100;
      has_clock_ = true;
    } else if (count_ < numbers_.size()) {
      numbers_.at(count_++) = digits;
    } else {
      is_valid_ = false;
    }
  }

  std::string_view rest_;
  bool is_valid_;
  std::array<Digits, 3> numbers_{};
  size_t count_ = 0;
  int month_ = 0;  // If it is given by name.
  bool has_clock_ = false;
  double clock_ = 0;
};

// Whether days are in order, and mostly the same step apart, which is a month at most.
bool has_even_days(const std::vector<double>& days) {
  std::vector<double> steps;
  for (size_t i = 1; i < days.size(); ++i) {
    if (const double step = std::abs(days[i] - days[i - 1]); step > 0) steps.push_back(step);
  }
  if (steps.size() < 10 || share_in_order(days) < 1) return false;
  std::ranges::sort(steps);
  const double longer = steps[3 * steps.size() / 4];
  return longer <= 31 && longer < 1.2 * steps[steps.size() / 10];
}

}  // namespace

Calendar calendar_of(const Labels& labels) {
  size_t rows = 0;
  size_t stamps = 0;
  size_t clocks = 0;
  size_t sure = 0;
  for (const Label& label : std::span(labels).first(std::min(labels.size(), most_tried_labels))) {
    rows += label.rows;
    const Stamp stamp(label.text);
    const auto fails = [&](size_t reading) { return std::isnan(stamp.seconds(reading)); };
    if (!is_text(label) || (fails(0) && fails(1) && fails(2))) continue;
    stamps += label.rows;
    clocks += stamp.is_clock() ? label.rows : 0;
    sure += stamp.is_doubtful || stamp.is_clock() ? 0 : label.rows;
  }
  const bool recur = 3 * labels.size() <= rows;
  if (10 * stamps < 9 * rows || stamps == 0) return Calendar::none;
  if (2 * clocks > stamps)
    return recur && labels.size() <= most_times_of_day ? Calendar::none : Calendar::times_of_day;
  return 2 * sure < stamps && recur && labels.size() <= most_doubtful_labels ? Calendar::none
                                                                             : Calendar::dates;
}

bool are_dates_as_numbers(const Sheet& sheet, size_t column) {
  const Census& census = sheet.columns[column].census;
  const auto lies_within = [&](double low, double high) {
    return census.low >= low && census.high <= high;
  };
  if (lies_within(1e9, 2.2e9) || lies_within(1e12, 2.2e12))
    return sheet.rows() >= 20 && share_in_order(sheet.values(column)) == 1;
  if (lies_within(30'000, 55'000)) return sheet.rows() >= 20 && has_even_days(sheet.values(column));
  if (!census.is_whole || !lies_within(1900'00'00, 2100'00'00)) return false;
  return std::ranges::none_of(sheet.values(column), [](double value) {
    const double day = std::fmod(value, 100);
    const double month = std::fmod(value - day, 10'000) / 100;
    return day < 1 || day > 31 || month < 1 || month > 12;
  });
}

Times times_of(const Sheet& sheet, std::int64_t place, std::span<const std::uint32_t> rows) {
  if (place < 0) return {{rows.begin(), rows.end()}};
  const auto index = static_cast<size_t>(place);
  const SheetColumn& column = sheet.columns[index];
  if (column.census.numbers >= column.census.texts) return {sheet.values(index, rows)};
  std::array<std::vector<double>, 3> readings;
  for (const std::uint32_t row : rows) {
    const Stamp stamp(column.text_in(sheet.at(row, index)));
    for (size_t i = 0; i < readings.size(); ++i) readings.at(i).push_back(stamp.seconds(i));
  }
  // The right reading makes a date of the most cells. Of such readings, it has the most in order.
  const auto merit = [](const std::vector<double>& times) {
    return std::pair(-count_missing(times), share_in_order(times));
  };
  const std::array merits{merit(readings[0]), merit(readings[1]), merit(readings[2])};
  const size_t best = place_of_largest(merits);
  bool has_rival = false;
  for (size_t i = 0; i < readings.size(); ++i)
    has_rival |= merits.at(i).first == merits.at(best).first && readings.at(i) != readings.at(best);
  return {std::move(readings.at(best)), has_rival && merits.at(best).second < 0.9};
}

}  // namespace mlpsweep::data
