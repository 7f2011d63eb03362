#include "mlpsweep/base/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "mlpsweep/base/error.hpp"
#include "mlpsweep/base/text.hpp"

namespace mlpsweep {

std::size_t choose(std::string_view text, std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, lower(text));
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  throw InputError(fmt::format("\"{}\" is not one of {}{}", text, fmt::join(choices, ", "),
                               suggestion(text, choices)));
}

}  // namespace mlpsweep
