#include "probes.hpp"

#include <algorithm>

#include "mlpsweep/base/random.hpp"
#include "mlpsweep/model/predictor.hpp"

namespace mlpsweep {
namespace {

constexpr size_t most_compared_rows = 300;

// Shuffling costs rows x columns x weights multiply-adds. To stay a small part of a search, it
// takes fewer rows, and at the last fewer columns.
constexpr double usual_shuffling_products = 1e9;
constexpr double most_shuffling_products = 1e10;
constexpr double products_to_encode = 20;  // An input takes about as long as so many products.
constexpr double most_shuffled_rows = 1500;
constexpr double least_shuffled_rows = 150;
constexpr size_t least_shuffled_columns = 20;

// A copy of rows from all over each fold, whose cells can be changed.
class RowSample {
 public:
  RowSample(const Scoreboard& board, size_t most_rows) : truth_(board.table()) {
    const Table& table = board.table();
    const size_t stride = 1 + (board.rows().size() - 1) / most_rows;
    for (const Fold& fold : board.folds()) {
      const size_t first = values_.size();
      for (size_t i = 0; i < fold.rows.size(); i += stride) {
        const std::span<const double> row = table.row(fold.rows[i]);
        values_.insert(values_.end(), row.begin(), row.end());
        truth_.add(row);
      }
      Table& part = parts_.emplace_back();
      part.width = table.width;
      part.rows = (values_.size() - first) / table.width;
    }
    for (const double* next = values_.data(); Table & part : parts_) {
      part.values = {std::shared_ptr<void>(), next};
      next += part.rows * part.width;
    }
  }

  const Truth& truth() const { return truth_; }
  const Table& of_fold(size_t fold) const { return parts_[fold]; }

  // Puts `cells` in a slot, and leaves in them what was there.
  void swap_cells(size_t slot, std::span<double> cells) {
    for (size_t row = 0; row < cells.size(); ++row)
      std::swap(cells[row], values_[row * parts_.front().width + slot]);
  }

  std::vector<double> cells(size_t slot) const {
    std::vector<double> cells;
    for (size_t at = slot; at < values_.size(); at += parts_.front().width)
      cells.push_back(values_[at]);
    return cells;
  }

 private:
  Truth truth_;
  std::vector<double> values_;
  std::vector<Table> parts_;
};

// For each slot, the summed squares of the first layer's weights on its inputs.
std::vector<double> weights_by_slot(size_t slots, FoldMembers members) {
  std::vector<double> sums(slots);
  for (const std::vector<Member>& fold : members) {
    for (const Member& member : fold) {
      const PlainLayer& layer = member.net.layers.front();
      for (size_t i = 0; const Feature& input : member.encoding.inputs) {
        for (size_t at = i++; at < layer.weights.size(); at += layer.inputs)
          sums[static_cast<size_t>(input.slot)] += std::pow(layer.weights[at], 2);
      }
    }
  }
  return sums;
}

std::vector<Predictor> predictors_of(FoldMembers members) {
  std::vector<Predictor> predictors;
  for (const std::vector<Member>& fold : members) predictors.emplace_back(fold);
  return predictors;
}

}  // namespace

std::vector<Importance> importance_of_columns(const Scoreboard& board, FoldMembers members) {
  const std::vector<double> weights = weights_by_slot(board.table().width, members);
  std::vector<const Column*> columns = columns_by_slot(board.table());
  std::erase_if(columns, [](const Column* column) { return column->role != Role::input; });
  std::ranges::stable_sort(columns, std::greater{},
                           [&](const Column* column) { return weights[column->slot]; });

  double row_products = 0;
  for (const Member& member : members.front()) {
    row_products += static_cast<double>(member.net.architecture().weight_count()) +
                    products_to_encode * static_cast<double>(member.encoding.inputs.size());
  }
  const auto used = static_cast<double>(weights.size() - std::ranges::count(weights, 0));
  const double rows = std::clamp(usual_shuffling_products / (used * row_products),
                                 least_shuffled_rows, most_shuffled_rows);
  const size_t affordable = std::max(
      least_shuffled_columns, static_cast<size_t>(most_shuffling_products / (rows * row_products)));

  RowSample sample(board, static_cast<size_t>(rows));
  std::vector<Predictor> predictors = predictors_of(members);
  const auto loss = [&] {
    std::vector<double> outputs;
    for (size_t fold = 0; fold < predictors.size(); ++fold)
      std::ranges::copy(predictors[fold].predict(sample.of_fold(fold)),
                        std::back_inserter(outputs));
    return mean_of(board.criterion().scores(sample.truth(), outputs)).loss;
  };

  const double unshuffled = loss();
  std::vector<Importance> importance;
  for (const Column* column : columns) {
    const auto slot = static_cast<size_t>(column->slot);
    if (weights[slot] > 0 && importance.size() >= affordable) continue;
    importance.push_back({column->name});
    if (weights[slot] == 0) continue;
    std::vector<double> cells = sample.cells(slot);
    Random(Purpose::shuffle, {slot}).shuffle(std::span(cells));
    sample.swap_cells(slot, cells);
    importance.back().value = loss() - unshuffled;
    sample.swap_cells(slot, cells);
  }
  std::ranges::stable_sort(importance, std::greater{}, &Importance::value);
  return importance;
}

double most_gain_from_averaging(const Scoreboard& board, FoldMembers members) {
  const size_t folds = members.size();
  const RowSample sample(board, most_compared_rows);
  const size_t width = sample.truth().outputs();
  std::vector<Predictor> predictors = predictors_of(members);
  double distances = 0;
  double errors = 0;
  for (size_t fold = 0, first = 0; fold < folds; first += sample.of_fold(fold++).rows) {
    const std::vector<double> own = predictors[fold].predict(sample.of_fold(fold));
    std::vector<double> others(own.size());
    for (size_t other = 0; other < folds; ++other) {
      if (other == fold) continue;
      for (size_t i = 0; const double output : predictors[other].predict(sample.of_fold(fold)))
        others[i++] += output / static_cast<double>(folds - 1);
    }
    for (size_t i = 0; i < own.size(); ++i) {
      distances += std::pow(own[i] - others[i], 2);
      errors += std::pow(own[i] - sample.truth().target(first + i / width, i % width), 2);
    }
  }
  return (1 - 1 / static_cast<double>(folds)) * (distances < errors ? distances / errors : 1);
}

}  // namespace mlpsweep
