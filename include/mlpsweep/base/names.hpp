#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace mlpsweep {

// An enum whose values count from 0 and whose spellings, for flags and files alike, come from an
// overload `constexpr auto names(E)` beside it.
template <class E>
concept Named = requires(E value) {
  names(value);
};

template <Named E>
constexpr std::string_view name_of(E value) {
  return names(value).at(static_cast<std::size_t>(value));
}

// Where `text` stands in `choices`, in any letter case. Throws an InputError that lists them.
std::size_t choose(std::string_view text, std::span<const std::string_view> choices);

template <Named E>
E parse_name(std::string_view text) {
  return static_cast<E>(choose(text, names(E{})));
}

}  // namespace mlpsweep
