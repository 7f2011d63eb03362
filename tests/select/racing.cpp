#include <doctest/doctest.h>

#include <cmath>

#include "boards.hpp"
#include "mlpsweep/select/race.hpp"

namespace mlpsweep::test {
namespace {

// Five folds of 20 rows whose targets are 1 and -1 in turn.
struct Contest {
  Contest()
      : table(table_of(targets())), board(table, stretches(table, 5, {0}), Metric::rmse, false) {}

  static std::vector<double> targets() {
    std::vector<double> values(100, 1);
    for (size_t row = 1; row < values.size(); row += 2) values[row] = -1;
    return values;
  }

  // A net of some width that misses each row by so much.
  void add(std::int32_t hidden, const std::function<double(size_t)>& miss) {
    entrants.push_back(static_cast<std::int32_t>(configs.size()));
    configs.push_back({.inputs = 3, .outputs = 1, .output = "linear", .hidden = hidden});
    enter(board, entrants.back(), [&](size_t row) { return table.row(row)[0] + miss(row); });
  }

  Table table;
  Scoreboard board;
  std::vector<Config> configs;
  Entrants entrants;
};

// Misses whose mean square is `size`, and which fall on other rows for each `phase`.
std::function<double(size_t)> misses(double size, size_t phase) {
  return [=](size_t row) { return (row + phase) % 4 == 0 ? 2 * std::sqrt(size) : 0; };
}

}  // namespace

TEST_CASE("configs rank by their loss, and one with no score has no rank") {
  Contest contest;
  for (const double size : {0.3, 0.1, double{NAN}, 0.2}) contest.add(8, misses(size, 0));
  CHECK(ranked(contest.board, contest.entrants, 2) == Entrants{1, 3, 0});
}

TEST_CASE("the leaders go on, and so does a smaller net, unless it is clearly behind") {
  Contest contest;
  contest.add(64, misses(0.10, 0));
  contest.add(64, misses(0.11, 1));
  contest.add(64, misses(0.12, 2));  // Close, but third.
  contest.add(16, misses(0.13, 3));
  contest.add(32, misses(0.14, 1));  // A smaller net is better.
  contest.add(2, [](size_t) { return 1; });
  CHECK(promising(contest.board, contest.configs, contest.entrants, 2, 2) == Entrants{0, 1, 3});
}

TEST_CASE("the smallest net that is as good is within Nadeau and Bengio's standard error") {
  // The winner's folds have losses 1, 2, 3, 4 and 5. A rival's are those plus gap - 0.2, gap - 0.1,
  // ..., gap + 0.2, so the standard error is sqrt(0.025 x (1/5 + 1/4)) = 0.106.
  const auto with_gap = [](double gap) {
    return [=](size_t row) {
      const double fold = std::floor(static_cast<double>(row) / 20);
      return std::sqrt(fold + 1 + (gap > 0 ? gap + 0.1 * (fold - 2) : 0));
    };
  };
  Contest contest;
  contest.add(64, with_gap(0));
  contest.add(16, with_gap(0.10));
  contest.add(4, with_gap(0.11));
  CHECK(smallest_as_good(contest.board, contest.configs, contest.entrants) == 1);
}

TEST_CASE("two nets that err in opposite ways are better together than the best alone") {
  Contest contest;
  contest.add(8, [](size_t) { return 0.2; });
  contest.add(8, [](size_t) { return 0.5; });
  contest.add(8, [](size_t) { return -0.5; });
  CHECK(blends_of(contest.entrants, 3).size() == 7);
  CHECK(best_of(contest.board, blends_of(contest.entrants, 3)).blend == Blend{1, 2});
  CHECK(best_of(contest.board, blends_of(contest.entrants, 2)).blend == Blend{0});
  CHECK(best_of(contest.board, std::vector<Candidate>{{{0}, 7}, {{1}, 1}}).blend == Blend{1});
}

}  // namespace mlpsweep::test
