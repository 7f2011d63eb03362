#include "mlpsweep/encode/split.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>

#include "mlpsweep/base/error.hpp"
#include "mlpsweep/base/random.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/data/groups.hpp"

namespace mlpsweep {
namespace {

constexpr double validation_share_of_folds = 0.2;
constexpr int folds_in_time = 5;
constexpr int most_folds = 100'000;

enum class Part : std::uint8_t { train, validation, test, unused };

// Rows that stay together: a group, or a lone row.
struct Block {
  std::uint32_t id = 0;
  std::uint32_t size = 0;
  std::uint32_t stratum = 0;
  double place = 0;
};

struct Blocks {
  std::vector<Block> all;
  std::vector<std::uint32_t> of_row;
};

// A group's stratum is the class of most of its rows (Boyer and Moore's vote).
Blocks find_blocks(const Table& table, bool stratify) {
  const Column* target =
      stratify && table.task == Task::classify ? table.find(Role::target) : nullptr;
  Blocks blocks{.of_row = group_numbers(table)};
  std::vector<std::uint32_t> lead(table.rows);
  for (size_t row = 0; row < table.rows; ++row) {
    const std::uint32_t id = blocks.of_row[row];
    if (id >= blocks.all.size()) blocks.all.resize(id + 1);
    Block& block = blocks.all[id];
    block.id = id;
    ++block.size;
    if (target == nullptr) continue;
    const auto label = static_cast<std::uint32_t>(table.row(row)[target->slot]);
    if (lead.at(id) == 0) block.stratum = label;
    lead[id] = block.stratum == label ? lead[id] + 1 : lead[id] - 1;
  }
  std::erase_if(blocks.all, [](const Block& block) { return block.size == 0; });
  return blocks;
}

// Spreads each stratum evenly over the order, so that any stretch has the strata in proportion.
// Each stratum's first block goes to the front, so that training sees even the rarest class.
void interleave(std::vector<Block>& blocks, size_t strata) {
  std::vector<double> total(strata);
  std::vector<double> before(strata);
  for (const Block& block : blocks) total[block.stratum] += block.size;
  for (Block& block : blocks) {
    double& rows = before[block.stratum];
    block.place = rows == 0 ? 0 : (rows + block.size / 2.0) / total[block.stratum];
    rows += block.size;
  }
  std::ranges::stable_sort(blocks, {}, &Block::place);
}

// Cuts the order into train, validation and test. A part with a share gets at least one block.
void cut(std::span<const Block> blocks, double validation, double test, std::span<Part> parts) {
  double rows = 0;
  for (const Block& block : blocks) rows += block.size;
  size_t end = blocks.size();
  double start = rows;
  const auto take_from_end = [&](Part part, double share_before, size_t reserved) {
    const double boundary = std::floor(rows * share_before + 1e-6);
    do {
      start -= blocks[--end].size;
      parts[blocks[end].id] = part;
    } while (end > reserved && start - blocks[end - 1].size / 2.0 > boundary);
  };
  if (test > 0) take_from_end(Part::test, 1 - test, validation > 0 ? 2 : 1);
  if (validation > 0) take_from_end(Part::validation, 1 - test - validation, 1);
}

// Deals the blocks, stratum by stratum, each to the fold with the fewest rows, and removes those
// of fold `wanted`.
void take_fold(std::vector<Block>& blocks, int folds, int wanted, std::span<Part> parts) {
  std::ranges::stable_sort(blocks, {}, &Block::stratum);
  using Fold = std::pair<size_t, int>;  // Its rows, and its number.
  std::priority_queue<Fold, std::vector<Fold>, std::greater<>> smallest;
  for (int fold = 0; fold < folds; ++fold) smallest.emplace(0, fold);
  for (const Block& block : blocks) {
    const auto [rows, fold] = smallest.top();
    smallest.pop();
    smallest.emplace(rows + block.size, fold);
    if (fold == wanted) parts[block.id] = Part::test;
  }
  std::erase_if(blocks, [&](const Block& block) { return parts[block.id] == Part::test; });
}

void require_blocks(const Table& table, const SplitPlan& plan, size_t have, size_t need) {
  if (have >= need) return;
  const auto& [on, column, pieces, sentence] = table.dependence;
  const std::string what =
      on == Dependence::On::order ? "different times"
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

  // Starts at a random time, and goes on from the first time after the last.
  void rotate(Random random) {
    const size_t first = random.below(times());
    const size_t shift = starts_[first];
    std::ranges::rotate(rows, rows.begin() + static_cast<std::ptrdiff_t>(shift));
    std::ranges::rotate(starts_, starts_.begin() + static_cast<std::ptrdiff_t>(first));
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
  auto [blocks, block_of_row] = find_blocks(table, choice.stratify);
  std::vector<Part> parts(table.rows, Part::train);
  const auto shuffle = static_cast<std::uint64_t>(choice.shuffle);
  Random(Purpose::split, {shuffle}).shuffle(std::span(blocks));
  if (plan.method == SplitPlan::Method::cross_validation) {
    require_blocks(table, plan, blocks.size(), plan.folds);
    take_fold(blocks, plan.folds, choice.fold, parts);
    Random(Purpose::split, {shuffle, static_cast<std::uint64_t>(choice.fold)})
        .shuffle(std::span(blocks));
  }
  const double validation = plan.folds > 0 && !choice.validates ? 0 : plan.validation_share;
  require_blocks(table, plan, blocks.size(),
                 1 + (validation > 0 ? 1 : 0) + (plan.test_share > 0 ? 1 : 0));
  interleave(blocks, std::max<size_t>(1, table.outputs()));
  cut(blocks, validation, plan.test_share, parts);

  std::vector<Part> of_row(table.rows);
  for (size_t row = 0; row < table.rows; ++row) of_row[row] = parts[block_of_row[row]];
  return of_row;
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

// Percentages, or fractions of 1.
SplitPlan parse_shares(std::string_view text) {
  std::vector<double> shares;
  for (std::string_view piece : split(text, '/')) {
    if (piece.ends_with('%')) piece.remove_suffix(1);
    shares.push_back(parse_whole<double>(piece).value_or(-1));
  }
  if (shares.size() == 2) shares.insert(shares.begin() + 1, 0);
  if (shares.size() != 3 || !std::ranges::all_of(shares, [](double s) { return s >= 0; })) {
    throw InputError(fmt::format(
        "\"{}\" is not a split; write none, shares like 60/20/20 (train, validation, test) or "
        "80/20 (train, test), cv5, column:NAME, time or time:COLUMN",
        text));
  }
  const double total = std::reduce(shares.begin(), shares.end());
  const double unit = std::abs(total - 1) < 1e-9 ? 1 : 100;
  if (!(std::abs(total - unit) < 1e-9)) {
    throw InputError(fmt::format("the shares in \"{}\" add up to {:g}, not 100", text, total));
  }
  if (shares[0] == 0) throw InputError(fmt::format("\"{}\" leaves no rows to train on", text));
  if (shares[1] + shares[2] == 0) return {};
  return {.method = SplitPlan::Method::shares,
          .validation_share = shares[1] / unit,
          .test_share = shares[2] / unit};
}

}  // namespace

SplitPlan SplitPlan::parse(std::string_view text) {
  text = trim(text);
  const std::string word = lower(text);
  if (word == "none") return {};
  if (constexpr std::string_view prefix = "column:"; word.starts_with(prefix)) {
    const std::string_view name = trim(text.substr(prefix.size()));
    if (name.empty()) throw InputError("\"column:\" needs a column's name after the colon");
    return {.method = Method::column, .column = std::string(name)};
  }
  if (word == "time" || word.starts_with("time:")) {
    const std::string_view name = trim(text.substr(std::min<size_t>(5, text.size())));
    if (name.empty() && word != "time")
      throw InputError("\"time:\" needs a column's name after the colon");
    return {.method = Method::time,
            .validation_share = validation_share_of_folds,
            .folds = folds_in_time,
            .time_column = std::string(name)};
  }
  if (!word.starts_with("cv")) return parse_shares(text);
  const int folds = parse_whole<int>(trim(text.substr(2))).value_or(0);
  if (folds < 2 || folds > most_folds) {
    throw InputError(
        fmt::format("\"{}\" needs from 2 to {} folds, as in cv5", text, with_commas(most_folds)));
  }
  return {.method = Method::cross_validation,
          .validation_share = validation_share_of_folds,
          .folds = folds};
}

std::string SplitPlan::text() const {
  if (method == Method::none) return "none";
  if (method == Method::column) return "column:" + column;
  if (method == Method::time) return time_column.empty() ? "time" : "time:" + time_column;
  if (method == Method::cross_validation) return fmt::format("cv{}", folds);
  return fmt::format("{:.12g}/{:.12g}/{:.12g}", 100 * (1 - validation_share - test_share),
                     100 * validation_share, 100 * test_share);
}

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
  auto [blocks, block_of_row] = find_blocks(table, choice.stratify);
  std::vector<bool> is_wanted(table.rows);
  for (const std::uint32_t row : rows) is_wanted[block_of_row[row]] = true;
  std::erase_if(blocks, [&](const Block& block) { return !is_wanted[block.id]; });
  Random(Purpose::split, {static_cast<std::uint64_t>(choice.shuffle), 0, 0})
      .shuffle(std::span(blocks));
  std::vector<Part> parts(table.rows, Part::train);
  take_fold(blocks, 2, 1, parts);
  for (const std::uint32_t row : rows)
    halves.at(parts[block_of_row[row]] == Part::test ? 1 : 0).push_back(row);
  return halves;
}

}  // namespace mlpsweep
