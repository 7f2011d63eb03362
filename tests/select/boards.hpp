#pragma once

#include <functional>
#include <memory>
#include <numeric>
#include <vector>

#include "mlpsweep/select/scoreboard.hpp"

namespace mlpsweep::test {

// A table that has only its target: numbers or, if `classes` are named, indexes into them.
inline Table table_of(std::vector<double> targets, std::vector<std::string> classes = {}) {
  Table table;
  table.task = classes.empty() ? Task::regress : Task::classify;
  table.columns = {{.name = "y",
                    .role = Role::target,
                    .kind = classes.empty() ? Kind::number : Kind::category,
                    .levels = std::move(classes),
                    .slot = 0}};
  table.width = 1;
  table.rows = targets.size();
  const auto values = std::make_shared<std::vector<double>>(std::move(targets));
  table.values = {values, values->data()};
  return table;
}

// Folds of equal stretches of the table's rows.
inline std::vector<Fold> stretches(const Table& table, std::int32_t count,
                                   const std::vector<double>& training_means) {
  std::vector<Fold> folds;
  for (std::int32_t fold = 0; fold < count; ++fold) {
    std::vector<std::uint32_t> rows(table.rows / static_cast<size_t>(count));
    std::iota(rows.begin(), rows.end(), static_cast<size_t>(fold) * rows.size());
    folds.push_back({0, fold, rows, training_means});
  }
  return folds;
}

// Gives a config with one output its results on every fold.
inline void enter(Scoreboard& board, std::int32_t config,
                  const std::function<double(size_t)>& output, std::int32_t seed = 0,
                  Stop stop = Stop::epoch_limit) {
  for (const Fold& fold : board.folds()) {
    Result result{
        .run = {.config = config, .split = 0, .fold = fold.fold, .seed = seed, .stop = stop}};
    for (const std::uint32_t row : fold.rows) result.test_outputs.push_back(output(row));
    board.add(result);
  }
}

}  // namespace mlpsweep::test
