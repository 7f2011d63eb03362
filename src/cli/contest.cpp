#include "contest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "mlpsweep/base/layout.hpp"
#include "mlpsweep/base/text.hpp"

namespace mlpsweep::cli {

std::vector<std::string> brief_numbers(std::span<const double> distinct) {
  for (int digits = 3;; ++digits) {
    std::vector<std::string> texts;
    for (const double value : distinct) {
      // Printing the rounded number anew writes 1230, where %g would write 1.23e+03.
      const double rounded =
          parse_whole<double>(fmt::format("{:.{}g}", value, digits)).value_or(value);
      texts.push_back(fmt::to_string(value == std::floor(value) ? value : rounded));
    }
    if (digits == 17 || std::set(texts.begin(), texts.end()).size() == texts.size()) return texts;
  }
}

Contest::Contest(std::vector<Contestant> contestants, Task task)
    : contestants_(std::move(contestants)), task_(task) {
  find_axes();
  for (size_t axis = 0; axis < axes_.size(); ++axis) shorten(axis);
}

// Finds the settings that vary, and only then keeps their values. Keeping every setting of a
// million configs as text would take a gigabyte.
void Contest::find_axes() {
  std::vector<SettingText> first = setting_texts(*contestants_.front().config);
  std::vector<bool> varies(first.size());
  for (const Contestant& contestant : contestants_) {
    for (size_t i = 0; const auto& [name, value] : setting_texts(*contestant.config)) {
      if (first[i].value.empty()) first[i].value = value;
      if (!value.empty() && value != first[i].value) varies[i] = true;
      ++i;
    }
  }
  for (size_t i = 0; i < first.size(); ++i) {
    if (varies[i]) axes_.push_back(first[i].name);
  }
  for (Contestant& contestant : contestants_) {
    for (size_t i = 0; auto& [name, value] : setting_texts(*contestant.config)) {
      if (varies[i++]) contestant.values.push_back(std::move(value));
    }
  }
}

void Contest::shorten(size_t axis) {
  std::map<double, size_t> places;
  std::vector<double> numbers;
  for (const Contestant& contestant : contestants_) {
    const std::optional<double> number = parse_whole<double>(contestant.values[axis]);
    if (number && places.try_emplace(*number, numbers.size()).second) numbers.push_back(*number);
  }
  const std::vector<std::string> texts = brief_numbers(numbers);
  for (Contestant& contestant : contestants_) {
    if (const std::optional<double> number = parse_whole<double>(contestant.values[axis]))
      contestant.values[axis] = texts[places[*number]];
  }
}

Contestants Contest::contestants() const {
  Contestants all;
  all.reserve(contestants_.size());
  for (const Contestant& contestant : contestants_) all.push_back(&contestant);
  return all;
}

std::string_view Contest::measure_name() const {
  if (counts_epochs()) return "epochs to converge";
  if (ranked_by() == "train_loss") return "training loss";
  return task_ == Task::classify ? "validation error" : "validation RMSE";
}

std::string Contest::measure(const Contestant& contestant) const {
  const double mean = contestant.summary->ranked_mean();
  if (counts_epochs() && !std::isnan(mean)) return fmt::format("{:.0f}", mean);
  return ranked_by() == "train_loss" ? figure(mean) : error_text(mean, task_);
}

}  // namespace mlpsweep::cli
