#include "mlpsweep/encode/split.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>

#include "mlpsweep/base/error.hpp"
#include "mlpsweep/base/random.hpp"

namespace mlpsweep {
namespace {

enum class Part : std::uint8_t { train, validation, test, unused };

// A block is a group of rows that stay together, or else a single row. Blocks are put in an order,
// which is then cut into parts. Every worker splits the whole table, so few bytes are kept per row.
class Blocks {
 public:
  // A group's stratum is the class of most of its rows (Boyer and Moore's vote).
  Blocks(const Table& table, bool stratify)
      : groups_(table.groups),
        sizes_(groups_.size()),
        strata_(table.rows),
        parts_(table.rows, Part::train) {
    const Column* target =
        stratify && table.task == Task::classify ? table.find(Role::target) : nullptr;
    strata_count_ = target != nullptr ? target->levels.size() : 1;
    std::vector<std::uint32_t> lead(groups_.size());
    for (const std::uint32_t id : groups_) ++sizes_[id];
    for (std::uint32_t row = 0; row < table.rows && target != nullptr; ++row) {
      const std::uint32_t id = id_of(row);
      const auto label = static_cast<std::uint16_t>(table.row(row)[target->slot]);
      if (groups_.empty() || lead[id] == 0) strata_[id] = label;
      if (!groups_.empty()) lead[id] = strata_[id] == label ? lead[id] + 1 : lead[id] - 1;
    }
    order.reserve(table.rows);
    for (std::uint32_t id = 0; id < table.rows; ++id) {
      if (size_of(id) > 0) order.push_back(id);
    }
  }

  std::uint32_t id_of(std::uint32_t row) const { return groups_.empty() ? row : groups_[row]; }
  Part part_of(std::uint32_t row) const { return parts_[id_of(row)]; }

  // Deals the blocks, stratum by stratum, each to the fold with the fewest rows. Those of fold
  // `wanted` become the test part, and leave the order.
  void take_fold(int folds, int wanted) {
    using Fold = std::pair<size_t, int>;  // Its rows, and its number.
    std::priority_queue<Fold, std::vector<Fold>, std::greater<>> smallest;
    for (int fold = 0; fold < folds; ++fold) smallest.emplace(0, fold);
    std::vector<std::uint32_t> rest;
    rest.reserve(order.size());
    for (const std::vector<std::uint32_t>& stratum : places_by_stratum()) {
      for (const std::uint32_t place : stratum) {
        const auto [rows, fold] = smallest.top();
        smallest.pop();
        smallest.emplace(rows + size_of(order[place]), fold);
        if (fold == wanted) {
          parts_[order[place]] = Part::test;
        } else {
          rest.push_back(order[place]);
        }
      }
    }
    order = std::move(rest);
  }

  // Spreads each stratum evenly over the order, so that any stretch has the strata in proportion.
  // Each stratum's first block goes to the front, so that training sees even the rarest class.
  void interleave() {
    const std::vector<std::vector<std::uint32_t>> places = places_by_stratum();
    std::vector<double> total(places.size());
    std::vector<double> before(places.size());
    std::vector<size_t> taken(places.size());
    using Next =
        std::pair<double, std::uint32_t>;  // A block's depth in its stratum, and its place.
    std::priority_queue<Next, std::vector<Next>, std::greater<>> next;
    for (const std::uint32_t id : order) total[strata_[id]] += size_of(id);
    for (const std::vector<std::uint32_t>& stratum : places) {
      if (!stratum.empty()) next.emplace(0, stratum.front());
    }
    std::vector<std::uint32_t> spread;
    spread.reserve(order.size());
    while (!next.empty()) {
      const std::uint32_t id = spread.emplace_back(order[next.top().second]);
      next.pop();
      const size_t stratum = strata_[id];
      before[stratum] += size_of(id);
      if (++taken[stratum] == places[stratum].size()) continue;
      const std::uint32_t place = places[stratum][taken[stratum]];
      next.emplace((before[stratum] + size_of(order[place]) / 2.0) / total[stratum], place);
    }
    order = std::move(spread);
  }

  // Cuts the order into train, validation and test. A part with a share gets at least one block.
  void cut(double validation, double test) {
    double rows = 0;
    for (const std::uint32_t id : order) rows += size_of(id);
    size_t end = order.size();
    double start = rows;
    const auto take_from_end = [&](Part part, double share_before, size_t reserved) {
      const double boundary = std::floor(rows * share_before + 1e-6);
      do {
        start -= size_of(order[--end]);
        parts_[order[end]] = part;
      } while (end > reserved && start - size_of(order[end - 1]) / 2.0 > boundary);
    };
    if (test > 0) take_from_end(Part::test, 1 - test, validation > 0 ? 2 : 1);
    if (validation > 0) take_from_end(Part::validation, 1 - test - validation, 1);
  }

  std::vector<std::uint32_t> order;  // The blocks' numbers.

 private:
  std::uint32_t size_of(std::uint32_t id) const { return groups_.empty() ? 1 : sizes_[id]; }

  std::vector<std::vector<std::uint32_t>> places_by_stratum() const {
    std::vector<size_t> counts(strata_count_);
    for (const std::uint32_t id : order) ++counts[strata_[id]];
    std::vector<std::vector<std::uint32_t>> places(strata_count_);
    for (size_t i = 0; i < places.size(); ++i) places[i].reserve(counts[i]);
    for (std::uint32_t place = 0; place < order.size(); ++place)
      places[strata_[order[place]]].push_back(place);
    return places;
  }

  std::span<const std::uint32_t> groups_;
  std::vector<std::uint32_t> sizes_;
  std::vector<std::uint16_t> strata_;
  size_t strata_count_ = 1;
  std::vector<Part> parts_;
};

void require_blocks(const Table& table, const SplitPlan& plan, size_t have, size_t need) {
  if (have >= need) return;
  const auto& [cause, column, pieces, sentence] = table.dependence;
  const std::string what =
      cause == Dependence::Cause::order ? "different times"
      : column < 0
          ? "rows"
          : fmt::format("groups in column \"{}\"", table.columns[static_cast<size_t>(column)].name);
  throw InputError(fmt::format(
      "{}: too few {} for --split {}; choose another split{}", table.path, what, plan.text(),
      table.groups.empty() || plan.is_in_time() ? "" : ", or give --group none"));
}

// Rows in order of time, to be cut into stretches. Rows of one time lie in one stretch.
class Timeline {
 public:
  Timeline(const Table& table, std::vector<std::uint32_t> some) : rows(std::move(some)) {
    const auto time_of = [&](std::uint32_t row) {
      return table.times.empty() ? row : table.times[row];
    };
    if (!std::ranges::is_sorted(rows, {}, time_of)) std::ranges::stable_sort(rows, {}, time_of);
    for (size_t i = 0; i < rows.size(); ++i) {
      if (i == 0 || time_of(rows[i]) != time_of(rows[i - 1])) starts_.push_back(i);
    }
  }

  size_t times() const { return starts_.size(); }

  // Starts the line at a random time, and wraps around at its end.
  void rotate(Random random) {
    const size_t first = random.below(times());
    const size_t shift = starts_[first];
    std::rotate(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(shift), rows.end());
    std::rotate(starts_.begin(), starts_.begin() + static_cast<std::ptrdiff_t>(first),
                starts_.end());
    for (size_t& start : starts_) start = (start + rows.size() - shift) % rows.size();
  }

  // Where stretches with these shares of the rows start, and where the last ends. None is empty.
  std::vector<size_t> cuts(const std::vector<double>& shares) const {
    std::vector<size_t> places{0};
    double wanted = 0;
    for (size_t i = 1, time = 0; i < shares.size(); ++i) {
      wanted += shares[i - 1] * static_cast<double>(rows.size());
      const auto next =
          std::ranges::lower_bound(starts_, static_cast<size_t>(wanted + 1e-6)) - starts_.begin();
      time = std::clamp(static_cast<size_t>(next), time + 1, times() - (shares.size() - i));
      places.push_back(starts_[time]);
    }
    places.push_back(rows.size());
    return places;
  }

  std::vector<std::uint32_t> rows;

 private:
  std::vector<size_t> starts_;
};

// Shares test the last stretch. Folds validate on the rows just before them.
std::vector<Part> stretched_parts(const Table& table, const SplitPlan& plan,
                                  const SplitChoice& choice) {
  std::vector<std::uint32_t> all(table.rows);
  std::iota(all.begin(), all.end(), 0);
  Timeline line(table, std::move(all));
  if (plan.is_shuffled() && choice.shuffle > 0)
    line.rotate(Random(Purpose::split, {static_cast<std::uint64_t>(choice.shuffle)}));
  const size_t lead = plan.is_in_time() ? 1 : 0;  // In time, the first stretch is never tested.
  std::vector<double> shares(plan.folds + lead, 1.0 / static_cast<double>(plan.folds + lead));
  if (plan.folds == 0)
    shares = {1 - plan.validation_share - plan.test_share, plan.validation_share, plan.test_share};
  std::erase(shares, 0);
  require_blocks(table, plan, line.times(), shares.size());
  const std::vector<size_t> cuts = line.cuts(shares);
  std::vector<Part> parts(table.rows, Part::train);
  const auto mark = [&](size_t first, size_t end, Part part) {
    for (size_t i = first; i < end; ++i) parts[line.rows[i % table.rows]] = part;
  };
  if (plan.folds == 0) {
    if (plan.validation_share > 0) mark(cuts[1], cuts[2], Part::validation);
    if (plan.test_share > 0) mark(cuts[cuts.size() - 2], table.rows, Part::test);
    return parts;
  }
  const size_t first = cuts.at(choice.fold + lead);
  const size_t end = cuts.at(choice.fold + lead + 1);
  const size_t others = plan.is_in_time() ? first : table.rows - (end - first);
  const auto validating =
      static_cast<size_t>(std::ceil(plan.validation_share * static_cast<double>(others)));
  mark(first, end, Part::test);
  if (plan.is_in_time()) mark(end, table.rows, Part::unused);
  if (choice.validates) mark(table.rows + first - validating, table.rows + first, Part::validation);
  return parts;
}

std::vector<Part> shuffled_parts(const Table& table, const SplitPlan& plan,
                                 const SplitChoice& choice) {
  Blocks blocks(table, choice.stratify);
  const auto shuffle = static_cast<std::uint64_t>(choice.shuffle);
  Random(Purpose::split, {shuffle}).shuffle(std::span(blocks.order));
  if (plan.method == SplitPlan::Method::cross_validation) {
    require_blocks(table, plan, blocks.order.size(), plan.folds);
    blocks.take_fold(plan.folds, choice.fold);
    Random(Purpose::split, {shuffle, static_cast<std::uint64_t>(choice.fold)})
        .shuffle(std::span(blocks.order));
  }
  const double validation = plan.folds > 0 && !choice.validates ? 0 : plan.validation_share;
  require_blocks(table, plan, blocks.order.size(),
                 1 + (validation > 0 ? 1 : 0) + (plan.test_share > 0 ? 1 : 0));
  if (validation + plan.test_share > 0) blocks.interleave();
  blocks.cut(validation, plan.test_share);
  std::vector<Part> parts(table.rows);
  for (std::uint32_t row = 0; row < table.rows; ++row) parts[row] = blocks.part_of(row);
  return parts;
}

std::vector<Part> named_parts(const Table& table, const SplitPlan& plan) {
  const Column* column = table.find(Role::part);
  if (column == nullptr) {
    throw InputError(fmt::format("{}: --split {} needs that column", table.path, plan.text()));
  }
  std::vector<Part> parts(table.rows);
  for (size_t row = 0; row < table.rows; ++row) {
    parts[row] = static_cast<Part>(static_cast<int>(table.row(row)[column->slot]));
  }
  return parts;
}

}  // namespace

Parts split_rows(const Table& table, const SplitPlan& plan, const SplitChoice& choice) {
  std::vector<Part> of_row(table.rows, Part::train);
  if (plan.is_in_time() || (plan.is_shuffled() && !table.times.empty())) {
    of_row = stretched_parts(table, plan, choice);
  } else if (plan.is_shuffled()) {
    of_row = shuffled_parts(table, plan, choice);
  }
  if (plan.method == SplitPlan::Method::column) of_row = named_parts(table, plan);
  Parts parts;
  const std::array lists{&parts.train, &parts.validation, &parts.test};
  for (size_t i = 0; i < lists.size(); ++i)
    lists.at(i)->reserve(std::ranges::count(of_row, static_cast<Part>(i)));
  for (std::uint32_t row = 0; row < table.rows; ++row) {
    if (of_row[row] != Part::unused) lists.at(static_cast<size_t>(of_row[row]))->push_back(row);
  }
  if (parts.train.empty()) {
    throw InputError(
        fmt::format("{}: --split {} leaves no rows to train on", table.path, plan.text()));
  }
  return parts;
}

std::array<std::vector<std::uint32_t>, 2> halve_rows(const Table& table,
                                                     std::span<const std::uint32_t> rows,
                                                     const SplitChoice& choice) {
  std::array<std::vector<std::uint32_t>, 2> halves;
  if (!table.times.empty()) {
    const Timeline line(table, {rows.begin(), rows.end()});
    const auto middle =
        line.rows.begin() +
        static_cast<std::ptrdiff_t>(line.times() > 1 ? line.cuts({0.5, 0.5})[1] : rows.size());
    halves = {{{line.rows.begin(), middle}, {middle, line.rows.end()}}};
    for (std::vector<std::uint32_t>& half : halves) std::ranges::sort(half);
    return halves;
  }
  Blocks blocks(table, choice.stratify);
  std::vector<bool> is_wanted(table.rows);
  for (const std::uint32_t row : rows) is_wanted[blocks.id_of(row)] = true;
  std::erase_if(blocks.order, [&](std::uint32_t id) { return !is_wanted[id]; });
  Random(Purpose::split, {static_cast<std::uint64_t>(choice.shuffle), 0, 0})
      .shuffle(std::span(blocks.order));
  blocks.take_fold(2, 1);
  for (const std::uint32_t row : rows)
    halves.at(blocks.part_of(row) == Part::test ? 1 : 0).push_back(row);
  return halves;
}

}  // namespace mlpsweep
