#include "mlpsweep/base/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace mlpsweep {

void InputErrors::add(std::string message) {
  constexpr std::size_t most_listed = 20;
  if (std::ranges::find(messages_, message) != messages_.end()) return;
  if (messages_.size() == most_listed) {
    more_ = true;
  } else {
    messages_.push_back(std::move(message));
  }
}

void InputErrors::throw_if_any() const {
  if (messages_.empty()) return;
  if (messages_.size() == 1) throw InputError(messages_.front());
  throw InputError(fmt::format("{}\n{}{} problems; nothing was run.", fmt::join(messages_, "\n"),
                               more_ ? "More than " : "", messages_.size()));
}

}  // namespace mlpsweep
