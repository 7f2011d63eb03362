// Exact repeats of rows, as after oversampling. A net would be tested on rows that it had trained
// on. But with a few coarse columns repeats are natural, and new rows will repeat old ones too.
#include <algorithm>
#include <bit>

#include "infer.hpp"
#include "message.hpp"
#include "mlpsweep/base/digest.hpp"

namespace mlpsweep::data {
namespace {

constexpr double least_copied_share = 0.02;
constexpr size_t least_distinct_rows = 20;
constexpr double most_chance_pairs = 0.01;
constexpr double heavily_copied_share = 0.1;
constexpr double most_chance_share = 0.05;  // Of the repeats, in a heavily copied table.
constexpr size_t most_compared_rows = 1000;

// For each row, the first row that equals it. An open-addressed table, as there may be millions.
std::vector<std::uint32_t> first_equals(const Table& table) {
  std::vector<std::uint64_t> digests(table.rows);
  for (size_t row = 0; row < table.rows; ++row)
    digests[row] = digest(std::as_bytes(table.row(row)));
  std::vector<std::uint32_t> places(std::bit_ceil(2 * table.rows), UINT32_MAX);
  std::vector<std::uint32_t> firsts(table.rows);
  for (std::uint32_t row = 0; row < table.rows; ++row) {
    size_t at = digests[row] & (places.size() - 1);
    while (places[at] != UINT32_MAX && digests[places[at]] != digests[row])
      at = (at + 1) & (places.size() - 1);
    firsts[row] = places[at] = std::min(places[at], row);
  }
  return firsts;
}

// The chance that two rows are equal, if columns were independent and like those of `rows`.
double chance_of_a_match(const Table& table, std::span<const std::uint32_t> rows) {
  const size_t count = std::min(rows.size(), most_compared_rows);
  std::vector<std::uint64_t> values(count);
  double chance = 1;
  for (size_t slot = 0; slot < table.width && chance > 0; ++slot) {
    for (size_t i = 0; i < count; ++i)
      values[i] = std::bit_cast<std::uint64_t>(table.row(rows[i * rows.size() / count])[slot]);
    std::ranges::sort(values);
    size_t pairs = 0;
    for (size_t i = 1, run = 0; i < count; ++i)
      pairs += run = values[i] == values[i - 1] ? run + 1 : 0;
    chance *= 2 * static_cast<double>(pairs) / static_cast<double>(count * (count - 1));
  }
  return chance;
}

}  // namespace

size_t group_repeats(Table& table, bool is_settled) {
  std::vector<std::uint32_t> firsts = first_equals(table);
  std::vector<std::uint32_t> distinct;
  for (std::uint32_t row = 0; const std::uint32_t first : firsts) {
    if (first == row++) distinct.push_back(first);
  }
  const size_t copies = table.rows - distinct.size();
  const auto rows = static_cast<double>(table.rows);
  const auto repeats = static_cast<double>(copies);
  if (!is_settled) {
    if (repeats < least_copied_share * rows || distinct.size() < least_distinct_rows) return 0;
    const double chance_pairs = chance_of_a_match(table, distinct) * rows * rows / 2;
    const bool is_heavy = repeats >= heavily_copied_share * rows;
    if (chance_pairs >= (is_heavy ? most_chance_share * repeats : most_chance_pairs)) return 0;
  }
  table.groups = std::move(firsts);
  table.dependence = {
      .cause = Dependence::Cause::repeats,
      .sentence = fmt::format(
          "The table has {} of other rows. Splits keep them together, unless --group none.",
          count_of(copies, "exact repeat"))};
  return copies;
}

}  // namespace mlpsweep::data
