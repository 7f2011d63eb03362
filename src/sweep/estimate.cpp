#include "mlpsweep/sweep/estimate.hpp"

#include <algorithm>

#include "mlpsweep/encode/split.hpp"
#include "mlpsweep/sweep/problem.hpp"
#include "mlpsweep/sweep/result.hpp"

namespace mlpsweep {
namespace {

constexpr double operations_per_second = 5e10;
constexpr double seconds_per_byte = 5e-10;
constexpr double seconds_per_row = 5e-9;
constexpr double seconds_per_epoch = 3e-7;

}  // namespace

Estimate estimate(const Config& config, const Job& job) {
  const Source& source = job.source_of(config);
  const Recipe recipe = recipe_of(config);
  const TrainerKind& kind = recipe.trainer;
  const size_t train = recipe.rows.typical_training_rows(source.table.rows);
  const Architecture& full = recipe.architecture;
  const Architecture trained = recipe.typical_architecture(source.table);
  const bool narrowed = recipe.rows.narrows(train, full.inputs);
  const bool reduced = narrowed && recipe.rows.narrowing == Narrowing::row_span;
  const Cost cost = kind.cost(trained, train, recipe.training);

  const auto real = [](size_t count) { return static_cast<double>(count); };
  const double rows = real(source.table.rows);
  const double value_bytes = config.precision == Precision::float32 ? 4 : 8;
  const double table_bytes = 8 * rows * real(full.inputs + full.outputs);
  const double problem =
      value_bytes * rows * real(padded<float>(trained.inputs) + padded<float>(full.outputs)) +
      (source.dataset.is_random() ? table_bytes : 0) +
      (narrowed ? 2 * table_bytes + 8 * (32 * real(full.inputs) + 2 * rows * config.hidden) : 0);
  const double passes =
      4 * std::min(rows, real(block_rows)) *
      real(static_cast<size_t>(config.hidden * (config.layers + 1)) + 2 * full.outputs);
  const double net =
      (full.hidden_layers() > 1 ? 3 : 2) * real(trained.weight_count()) + cost.values + passes;

  const Trace trace = job.keep.trace;
  const double points = trace == Trace::none     ? 0
                        : trace == Trace::curves ? std::min(config.epochs, 100)
                                                 : config.epochs;
  const double samples = 8 * 96 * std::min(points, 1e4);
  const double details =
      trace == Trace::full ? table_bytes + 16 * real(full.weight_count()) + 4e4 : 0;
  const double outputs = job.keep.test_outputs ? 16 * (rows - real(train)) * real(full.outputs) : 0;
  const bool fixed_length = config.patience == 0 && config.tolerance == 0 && kind.uses_rate();
  const double certain_bytes = sizeof(Run) + details + outputs;
  const double curve_bytes =
      points * (sizeof(CurvePoint) + 4) + (trace == Trace::full ? samples : 0);
  return {.epoch_seconds = seconds_per_epoch + seconds_per_row * real(train) +
                           cost.operations / operations_per_second,
          .setup_seconds = seconds_per_byte * table_bytes * (narrowed ? 1 + real(train) / 20 : 1),
          // Details are held by the worker, by a message and by rank 0.
          .memory_bytes = problem + value_bytes * net + 3 * (details + curve_bytes),
          .least_file_bytes = certain_bytes + (fixed_length ? curve_bytes : 0),
          .file_bytes = certain_bytes + curve_bytes,
          .fixed_length = fixed_length,
          .shares_by_seed = reduced || source.dataset.is_random() || config.label_noise > 0};
}

}  // namespace mlpsweep
