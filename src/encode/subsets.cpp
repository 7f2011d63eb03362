#include "mlpsweep/encode/subsets.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mlpsweep/base/random.hpp"

namespace mlpsweep {
namespace {

Random subset_stream(Purpose purpose, const SplitChoice& choice, std::uint64_t seed = 0) {
  return {
      purpose,
      {static_cast<std::uint64_t>(choice.shuffle), static_cast<std::uint64_t>(choice.fold), seed}};
}

// Gives a row's class; or 0 for every row, in a regression or if classes are not `wanted`.
auto class_reader(const Table& table, bool wanted) {
  const Column* target =
      wanted && table.task == Task::classify ? table.find(Role::target) : nullptr;
  return [&table, target](std::uint32_t row) {
    return target == nullptr ? 0 : static_cast<size_t>(table.row(row)[target->slot]);
  };
}

}  // namespace

RowNumbers draw_rows(const Table& table, std::span<const std::uint32_t> rows, size_t count,
                     const SplitChoice& choice) {
  RowNumbers order(rows.begin(), rows.end());
  subset_stream(Purpose::train_rows, choice).shuffle(std::span(order));
  // Each class is spread evenly over the order, with its first row at the front.
  const auto class_of = class_reader(table, choice.stratify);
  std::vector<double> totals(std::max<size_t>(1, table.outputs()));
  std::vector<double> seen(totals.size());
  std::vector<double> places(table.rows);
  for (const std::uint32_t row : order) ++totals[class_of(row)];
  for (const std::uint32_t row : order) places[row] = seen[class_of(row)]++ / totals[class_of(row)];
  std::ranges::stable_sort(order, {}, [&](std::uint32_t row) { return places[row]; });
  order.resize(std::min(count, order.size()));
  std::ranges::sort(order);
  return order;
}

RowNumbers redraw_targets(const Table& table, std::span<const std::uint32_t> rows, double share,
                          const SplitChoice& choice, std::uint64_t seed) {
  RowNumbers result(rows.begin(), rows.end());
  RowNumbers donors = result;
  if (table.task == Task::classify) {
    const auto class_of = class_reader(table, true);
    std::ranges::stable_sort(donors, {}, class_of);
    const auto same = [&](std::uint32_t a, std::uint32_t b) { return class_of(a) == class_of(b); };
    donors.erase(std::unique(donors.begin(), donors.end(), same), donors.end());
  }
  Random random = subset_stream(Purpose::label_noise, choice, seed);
  RowNumbers places(rows.size());
  std::iota(places.begin(), places.end(), 0);
  random.shuffle(std::span(places));
  places.resize(static_cast<size_t>(std::round(share * static_cast<double>(rows.size()))));
  for (const std::uint32_t place : places) result[place] = donors[random.below(donors.size())];
  return result;
}

}  // namespace mlpsweep
