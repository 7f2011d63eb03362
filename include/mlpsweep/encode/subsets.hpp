#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mlpsweep/encode/split.hpp"

// What is done to a split's parts before a net sees them. Each choice is keyed by the split, so all
// configs make the same one.
namespace mlpsweep {

using RowNumbers = std::vector<std::uint32_t>;

// The first `count` of `rows` in a shuffled order, ascending. A larger count keeps those of a
// smaller one, and with `choice.stratify` each has the classes in proportion.
RowNumbers draw_rows(const Table& table, std::span<const std::uint32_t> rows, size_t count,
                     const SplitChoice& choice);

// For each of `rows`, the row whose targets it is to have: its own, but for `share` of them. Those
// get a class drawn evenly from all that `rows` have, which may be their own, or in a regression
// the targets of a row drawn from `rows`. A larger share keeps the draws of a smaller one.
RowNumbers redraw_targets(const Table& table, std::span<const std::uint32_t> rows, double share,
                          const SplitChoice& choice, std::uint64_t seed);

}  // namespace mlpsweep
