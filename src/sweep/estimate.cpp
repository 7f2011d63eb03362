#include "mlpsweep/sweep/estimate.hpp"

#include <algorithm>

#include "mlpsweep/sweep/recipe.hpp"
#include "mlpsweep/sweep/result.hpp"

namespace mlpsweep {
namespace {

constexpr double operations_per_second = 5e10;
constexpr double seconds_per_byte = 5e-10;
constexpr double seconds_per_row = 5e-9;
constexpr double seconds_per_epoch = 3e-7;
constexpr double bookkeeping_per_row = 20;  // Bytes, to split the rows and to list them in order.

double real(size_t count) { return static_cast<double>(count); }

// What is known of a unit before its rows are prepared.
struct Shape {
  Shape(const Config& config, const Source& source)
      : recipe(recipe_of(config)),
        rows(source.table.rows),
        train(recipe.rows.typical_training_rows(rows)),
        net(recipe.typical_architecture(source.table)),
        is_random(source.dataset.is_random()),
        is_narrowed(recipe.rows.narrows(train, recipe.architecture.inputs)),
        value_bytes(recipe.rows.precision == Precision::float32 ? 4 : 8),
        full_bytes(8 * real(rows) * real(recipe.architecture.inputs + net.outputs)),
        cost(recipe.trainer.cost(net, train, recipe.training)) {}

  Recipe recipe;
  size_t rows;
  size_t train;
  Architecture net;
  bool is_random;
  bool is_narrowed;
  double value_bytes;
  double full_bytes;  // Of all rows, encoded as doubles and not narrowed.
  Cost cost;
};

double rows_bytes(const Shape& unit) {
  const RowRecipe& recipe = unit.recipe.rows;
  const auto encoded = [&](size_t rows) {
    return recipe.encoded_bytes(rows, unit.net.inputs, unit.net.outputs);
  };
  const bool is_held = unit.is_narrowed || encoded(unit.rows) <= RowRecipe::most_held_bytes;
  const double features = real(unit.recipe.architecture.inputs);
  double bytes = real(encoded(is_held ? unit.rows : block_rows)) +
                 bookkeeping_per_row * real(unit.rows) + 2 * sizeof(Feature) * features;
  if (unit.is_random) bytes += unit.full_bytes;
  if (!unit.is_narrowed) return bytes;
  // The full rows and their basis, a block of initial weights, and what those give each row.
  return bytes + 2 * unit.full_bytes +
         8 * (32 * features + 2 * real(unit.rows * unit.net.outputs_of(0)));
}

double net_bytes(const Shape& unit) {
  const Architecture& net = unit.net;
  const auto line = static_cast<size_t>(line_bytes / unit.value_bytes);
  const double weights = real(net.weight_count());
  double padding = 0;
  double neurons = 2 * real(net.outputs) + (net.has_input_stage() ? 2 * real(net.inputs_of(0)) : 0);
  for (size_t l = 0; l < net.hidden_layers(); ++l) {
    neurons += real(net.hidden[l]);
    padding += real((round_up(net.hidden[l], line) - net.hidden[l]) * net.inputs_of(l));
  }
  // The copies of the weights: the net's own, the best so far (one for each half under `halves`),
  // and the trainer's vectors.
  const bool halves = unit.recipe.rows.stop_on == StopOn::halves;
  const double copies = 1 + (halves ? 2 : unit.recipe.stop.patience > 0 ? 1 : 0);
  const double padded_copies = copies + std::min(unit.cost.values / weights, 4.0);
  const double turned = net.hidden_layers() > 1 ? 2 * real(net.hidden[0] * net.hidden[1]) : 0;
  const double passes = 4 * real(std::min(unit.rows, block_rows)) * neurons;
  return unit.value_bytes *
         (copies * weights + unit.cost.values + padded_copies * padding + turned + passes);
}

}  // namespace

Estimate estimate(const Config& config, const Workload& workload) {
  const Shape unit(config, workload.source_of(config));
  const Trace trace = workload.keep.trace;
  const double points = trace == Trace::none     ? 0
                        : trace == Trace::curves ? std::min(config.epochs, 100)
                                                 : config.epochs;
  const double samples =
      8 * (96 * std::min(points, 1e4) + 5 * std::min(points, 100.0) * (config.layers + 1));
  const double full_weights = real(unit.recipe.architecture.weight_count());
  const double details = trace == Trace::full ? unit.full_bytes + 16 * full_weights + 5e4 : 0;
  const double outputs =
      workload.keep.test_outputs ? 16 * real((unit.rows - unit.train) * unit.net.outputs) : 0;
  const double members = workload.keep.nets == KeepNets::none ? 0 : 16 * full_weights;
  const bool fixed_length =
      config.patience == 0 && config.tolerance == 0 && unit.recipe.trainer.uses_rate();
  const double certain_bytes = sizeof(RunRow) + details + outputs;
  const double curve_bytes =
      points * (sizeof(CurvePoint) + 4) + (trace == Trace::full ? samples : 0);
  const bool is_reduced = unit.is_narrowed && unit.recipe.rows.narrowing == Narrowing::row_span;
  const double setup_bytes = unit.is_narrowed
                                 ? unit.full_bytes * (1 + real(unit.train) / 20)
                                 : 8 * real(unit.rows * (unit.net.inputs + unit.net.outputs));
  return {
      .epoch_seconds = seconds_per_epoch + seconds_per_row * real(unit.train) +
                       unit.cost.operations / operations_per_second,
      .setup_seconds = seconds_per_byte * setup_bytes,
      // Details are held by the worker, by a message and by rank 0.
      .memory_bytes = rows_bytes(unit) + net_bytes(unit) + members + 3 * (details + curve_bytes),
      .least_file_bytes = certain_bytes + (fixed_length ? curve_bytes : 0),
      .file_bytes = certain_bytes + curve_bytes,
      .fixed_length = fixed_length,
      .shares_by_seed = is_reduced || unit.is_random || config.label_noise > 0};
}

}  // namespace mlpsweep
