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

size_t training_rows(const SplitPlan& plan, size_t rows) {
  const double share = plan.folds > 0 ? (1 - 1.0 / plan.folds) * (1 - plan.validation_share)
                                      : 1 - plan.validation_share - plan.test_share;
  return std::max<size_t>(1, static_cast<size_t>(share * static_cast<double>(rows)));
}

}  // namespace

Estimate estimate(const Config& config, const Job& job) {
  const Source& source = job.source_of(config);
  const TrainerKind& kind = find_trainer(config.trainer);
  const size_t train = training_rows(SplitPlan::parse(config.split), source.table.rows);
  const Architecture full = config.architecture();
  const bool reduced = is_reducible(config) && RowSpan::is_worthwhile(train, full.inputs);
  const bool narrowed = reduced || (config.project && train < full.inputs);
  Architecture trained = full;
  if (narrowed) trained.inputs = train;
  const Cost cost = kind.cost(trained, train, config.trainer_options(0));

  const auto real = [](size_t count) { return static_cast<double>(count); };
  const double rows = real(source.table.rows);
  const double value_bytes = config.precision == Precision::float32 ? 4 : 8;
  const double table_bytes = 8 * rows * real(full.inputs + full.outputs);
  const double problem =
      value_bytes * rows * real(padded<float>(trained.inputs) + padded<float>(full.outputs)) +
      (source.dataset.is_random() ? table_bytes : 0) +
      (narrowed ? 2 * table_bytes + 8 * (32 * real(full.inputs) + 2 * rows * real(full.hidden))
                : 0);
  const double passes = 4 * std::min(rows, real(block_rows)) *
                        real(full.hidden * (full.hidden_layers + 1) + 2 * full.outputs);
  const double net =
      (full.hidden_layers > 1 ? 3 : 2) * real(trained.weight_count()) + cost.values + passes;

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
          .shares_by_seed = reduced || source.dataset.is_random()};
}

}  // namespace mlpsweep
