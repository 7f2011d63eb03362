#include "names.hpp"

#include <fmt/ranges.h>
#include <algorithm>
#include <numeric>

#include "cell.hpp"
#include "message.hpp"

namespace mlpsweep::data {

NameIndex::NameIndex(std::span<const std::string> names) : names_(names) {
  for (size_t i = 0; i < names.size(); ++i) exact_.emplace(names[i], i);
}

std::optional<size_t> NameIndex::find(std::string_view name) const {
  if (const auto entry = exact_.find(name); entry != exact_.end()) return entry->second;
  const bool is_first_miss = folded_.empty();
  for (size_t i = 0; is_first_miss && i < names_.size(); ++i) {
    const auto [entry, is_new] = folded_.emplace(folded(names_[i]), i);
    if (!is_new) entry->second.reset();
  }
  const auto entry = folded_.find(folded(name));
  return entry == folded_.end() ? std::nullopt : entry->second;
}

std::vector<size_t> NameIndex::matching(std::string_view item) const {
  if (item.size() > 2 && item.front() == item.back() && item.find_first_of("\"'") == 0) {
    item = item.substr(1, item.size() - 2);
  }
  if (const auto named = find(item)) return {*named};
  std::vector<size_t> columns;
  const size_t dots = std::min(item.find(".."), item.find('-'));
  const auto place = [&](std::string_view end) {
    const double number = parse_number(trim(end));
    if (!std::isnan(number)) return is_whole(number) ? number : 0;
    return static_cast<double>(find(trim(end)).value_or(names_.size()) + 1);
  };
  const double first = place(item.substr(0, dots));
  const double last = dots == std::string_view::npos
                          ? first
                          : place(item.substr(dots + (item[dots] == '-' ? 1 : 2)));
  if (first >= 1 && first <= last && last <= static_cast<double>(names_.size())) {
    columns.resize(static_cast<size_t>(last - first) + 1);
    std::iota(columns.begin(), columns.end(), static_cast<size_t>(first) - 1);
    return columns;
  }
  const std::string array = std::string(item) + '[';  // All of an HDF5 matrix.
  for (size_t i = 0; i < names_.size(); ++i) {
    if (names_[i].starts_with(array)) columns.push_back(i);
  }
  return columns;
}

std::vector<size_t> NameIndex::select(std::string_view list, std::string_view flag,
                                      const std::string& path) const {
  std::vector<size_t> columns;
  for (const std::string_view item :
       find(trim(list)) ? std::vector{trim(list)} : split(list, ',')) {
    if (item.empty()) continue;
    if (find(fmt::format("{} (2)", item))) {
      refuse(path, 0, "--{}: several columns are named {}; give the number of one", flag,
             in_quotes(item));
    }
    const std::vector<size_t> more = matching(item);
    if (more.empty()) {
      refuse(path, 0, "--{}: there is no column {}{}", flag, in_quotes(item), suggestion_for(item));
    }
    columns.insert(columns.end(), more.begin(), more.end());
  }
  std::ranges::sort(columns);
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  return columns;
}

std::string NameIndex::suggestion_for(std::string_view name) const {
  constexpr size_t most_listed = 12;
  if (names_.front() == "1" && names_.back() == std::to_string(names_.size())) {
    return fmt::format("; the file has no header, so give a number from 1 to {}", names_.size());
  }
  std::vector<std::string> shown(names_.size());
  std::ranges::transform(names_, shown.begin(), printable);
  std::string close = suggestion(name, std::vector<std::string_view>(shown.begin(), shown.end()));
  if (!close.empty()) return close;
  if (shown.size() > most_listed) {
    shown.erase(shown.begin() + most_listed - 1, shown.end() - 2);
    shown[most_listed - 1] = "...";
  }
  return fmt::format("; the file has {}: {}", counted(std::ssize(names_), "column"),
                     fmt::join(shown, ", "));
}

}  // namespace mlpsweep::data
