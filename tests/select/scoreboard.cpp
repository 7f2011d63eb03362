#include <doctest/doctest.h>

#include <cmath>

#include "boards.hpp"

namespace mlpsweep::test {

TEST_CASE("a config's outputs are the mean over its seeds, and a blend's the mean over configs") {
  const Table table = table_of({1, 2, 3, 6});  // Their variance is 3.5.
  Scoreboard board(table, stretches(table, 2, {3}), Metric::automatic, false);
  enter(
      board, 0, [](size_t) { return 1; }, 1);
  enter(
      board, 0, [](size_t) { return 3; }, 0);
  enter(board, 1, [](size_t row) { return 2.0 * static_cast<double>(row); });
  CHECK(board.outputs({0}, 1) == std::vector<double>{2, 2});
  CHECK(board.outputs({0, 1}, 2) == std::vector<double>{1, 2, 3, 4});

  const std::vector<Score> scores = board.scores({0}, 2);
  CHECK(mean_of(scores).error == doctest::Approx((1 + 0 + 1 + 16) / 4.0));
  CHECK(mean_of(scores).loss == doctest::Approx(4.5 / 3.5));
  CHECK(board.fold_means(scores)[1].error == doctest::Approx(8.5));
  CHECK(mean_of(board.guessing_scores()).error == doctest::Approx(3.5));
}

TEST_CASE("a run that diverged has no score, whatever outputs it left") {
  const Table table = table_of({1, 2, 3, 6});
  Scoreboard board(table, stretches(table, 2, {3}), Metric::automatic, false);
  enter(
      board, 0, [](size_t) { return 2; }, 0, Stop::diverged);
  CHECK(std::isnan(mean_of(board.scores({0}, 2)).loss));
}

TEST_CASE("the variance that scales the loss is that of the scored rows alone") {
  const Table table = table_of({-100, 100, 1, 3});
  Scoreboard board(table, {{0, 0, {2, 3}, {0}}}, Metric::automatic, false);
  enter(board, 0, [](size_t) { return 0; });
  CHECK(mean_of(board.scores({0}, 1)).loss == doctest::Approx(5));
  CHECK(board.blocks() == 2);
}

TEST_CASE("the rows of a group lie in one block") {
  Table table = table_of({1, 2, 3, 4, 5, 6});
  table.groups = {0, 1, 0, 2, 2, 1};
  const Scoreboard board(table, stretches(table, 1, {3}), Metric::automatic, false);
  CHECK(board.blocks() == 3);
  CHECK(board.block_of(0) == board.block_of(2));
  CHECK(board.block_of(1) == board.block_of(5));
  CHECK(board.block_of(3) == board.block_of(4));
}

TEST_CASE("each metric's loss averages to its textbook value") {
  const Table table = table_of({0, 0, 0, 1, 1}, {"no", "yes"});
  const Truth truth = truth_of(table, std::vector<std::uint32_t>{0, 1, 2, 3, 4});
  const std::vector<double> outputs{0.9, 0.1, 0.6, 0.4, 0.3, 0.7, 0.6, 0.4, 0.2, 0.8};
  const auto loss = [&](Metric metric) {
    return mean_of(Criterion(truth, metric, false).scores(truth, outputs)).loss;
  };
  CHECK(loss(Metric::automatic) == doctest::Approx(2 * (0.01 + 0.16 + 0.49 + 0.36 + 0.04) / 5));
  CHECK(loss(Metric::error) == doctest::Approx(2.0 / 5));
  CHECK(loss(Metric::balanced_error) == doctest::Approx((1.0 / 3 + 1.0 / 2) / 2));
  CHECK(loss(Metric::log_loss) == doctest::Approx(-std::log(0.9 * 0.6 * 0.3 * 0.4 * 0.8) / 5));
  CHECK(loss(Metric::auc) == doctest::Approx(1.5 / 6));  // Of six pairs, one is wrong and one tied.
  CHECK_THROWS_AS(loss(Metric::mae), InputError);
}

}  // namespace mlpsweep::test
