#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "limits.hpp"

namespace mlpsweep::data {

// Finds a column's name or a label: as it is spelt, or else folded if that fits only one.
class NameIndex {
 public:
  explicit NameIndex(std::span<const std::string> names);  // They must outlive this.

  std::optional<size_t> find(std::string_view name) const;
  bool has_exactly(std::string_view name) const { return exact_.contains(name); }

  // The columns of a list such as "age, 3, 7..9". `flag` and `path` are for messages.
  std::vector<size_t> select(std::string_view list, std::string_view flag,
                             const std::string& path) const;

  std::string suggestion_for(std::string_view name) const;

 private:
  std::vector<size_t> matching(std::string_view item) const;

  std::span<const std::string> names_;
  std::unordered_map<std::string_view, size_t> exact_;
  // Made when it is first needed, since folding takes longer than predicting a row.
  mutable std::unordered_map<std::string, std::optional<size_t>> folded_;
};

}  // namespace mlpsweep::data
