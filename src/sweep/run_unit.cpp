#include "mlpsweep/sweep/run_unit.hpp"

#include "details.hpp"
#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/kernels/cpu.hpp"
#include "mlpsweep/train/train.hpp"
#include "scores.hpp"

namespace mlpsweep {
namespace {

Architecture with_inputs(Architecture architecture, size_t inputs, bool first_biases) {
  architecture.inputs = inputs;
  architecture.first_biases = first_biases;
  return architecture;
}

// One net on one problem, from its initial weights on.
template <class T>
class Fit {
 public:
  Fit(const Config& config, Problem& problem, const Problem::Values<T>& values, const Unit& unit,
      const std::stop_token& interrupt)
      : config_(config),
        problem_(problem),
        interrupt_(interrupt),
        seed_(static_cast<std::uint64_t>(unit.seed)),
        net_(with_inputs(config.architecture(), values.inputs.columns(), !problem.span)),
        initializer_(with_inputs(net_.architecture, problem.inputs, true),
                     config.init_options(seed_)),
        evaluator_(net_, problem.order.size(), interrupt),
        all_rows_{values.inputs.view(), values.targets.view(),
                  values.weights.empty() ? nullptr : values.weights.data()} {
    if (problem.span) offsets_ = problem.span->start(initializer_, net_);
    initializer_.start(net_, problem.span ? 1 : 0);
  }

  Rows<T> training_rows() const { return all_rows_.slice(0, problem_.train); }
  Rows<T> validation_rows() const { return held_out(0, problem_.validation); }

  // Early stopping watches the loss of `watched`.
  TrainingSummary run(const Rows<T>& watched, Trace trace) {
    const TrainerOptions options = config_.trainer_options(seed_);
    return train<T>(find_trainer(config_.trainer), {net_, training_rows(), options, interrupt_},
                    {.evaluator = evaluator_,
                     .validation = watched,
                     .stop = {config_.epochs, config_.patience, config_.tolerance},
                     .trace = trace});
  }

  void score(bool keep_test_outputs, Result& result) {
    Run& run = result.run;
    SaturationTally<T> saturation(net_.architecture);
    std::tie(run.train_loss, run.train_error) = score(
        training_rows(),
        [&](const Pass<T>& pass, const Rows<T>& block) { saturation.add(pass, block.targets); });
    std::tie(run.validation_loss, run.validation_error) =
        score(validation_rows(), [](const Pass<T>&, const Rows<T>&) {});
    std::tie(run.test_loss, run.test_error) = score(
        held_out(problem_.validation, problem_.test), [&](const Pass<T>& pass, const Rows<T>&) {
          if (keep_test_outputs)
            append_outputs(pass.outputs(), problem_.encoding, result.test_outputs);
        });
    run.baseline_loss = net_.architecture.output == Activation::softmax
                            ? problem_.constant_cross_entropy
                            : problem_.constant_squared_error;
    if (std::isfinite(run.train_loss)) {
      run.saturation = saturation.hidden();
      run.stuck_outputs = saturation.stuck_outputs();
      run.max_output_weight =
          kernels<T>().largest(net_.layers.back().weights(net_.parameters.data()));
    } else {
      run.stop = Stop::diverged;
    }
  }

  // The layers as they are trained, which may be in the span of the rows.
  std::vector<PlainLayer> layers() const { return plain_layers(net_); }

  std::vector<PlainLayer> unreduced(const std::vector<PlainLayer>& initial,
                                    std::vector<PlainLayer> layers) const {
    if (problem_.span)
      layers.front() = problem_.span->expand(initializer_, initial.front(), layers.front());
    return layers;
  }

 private:
  Rows<T> held_out(size_t first, size_t count) const {
    Rows<T> rows = all_rows_.slice(problem_.train + first, count);
    if (problem_.span) rows.offsets = offsets_.view().slice(first, count);
    return rows;
  }

  // The loss and the error.
  template <class Visit>
  std::pair<double, double> score(const Rows<T>& rows, Visit visit) {
    ErrorTally error(problem_.table.task, problem_.encoding);
    const double loss = evaluator_.loss(rows, [&](const Pass<T>& pass, const Rows<T>& block) {
      error.add(pass.outputs(), block.targets);
      visit(pass, block);
    });
    return {loss, error.value()};
  }

  const FlushDenormals flush_;
  const Config& config_;
  const Problem& problem_;
  const std::stop_token& interrupt_;
  std::uint64_t seed_;
  Net<T> net_;
  Initializer initializer_;
  Evaluator<T> evaluator_;
  Rows<T> all_rows_;
  Matrix<T> offsets_;
};

}  // namespace

Result run_unit(const Config& config, Problem& problem, const Unit& unit, const Keep& keep,
                const std::stop_token& interrupt) {
  return std::visit(
      [&]<class T>(const Problem::Values<T>& values) {
        Fit<T> fit(config, problem, values, unit, interrupt);
        const std::vector<PlainLayer> initial =
            keep.trace == Trace::full ? fit.layers() : std::vector<PlainLayer>{};
        TrainingSummary summary = fit.run(fit.validation_rows(), keep.trace);
        Result result{.run = {.stop = summary.stop,
                              .trace = keep.trace,
                              .epochs = summary.epochs,
                              .best_epoch = summary.best_epoch,
                              .max_hidden_delta = summary.max_hidden_delta,
                              .max_output_delta = summary.max_output_delta,
                              .oscillation = summary.oscillation},
                      .curve = std::move(summary.traces.curve)};
        fit.score(keep.test_outputs, result);
        if (keep.trace == Trace::full) {
          result.details =
              detail_arrays(problem, fit.unreduced(initial, initial),
                            fit.unreduced(initial, fit.layers()), std::move(summary.traces));
        }
        return result;
      },
      problem.values);
}

Model refit(Config config, const Source& source, std::int32_t epochs,
            const std::stop_token& interrupt) {
  config.split = "none";
  config.epochs = config.patience = epochs;
  const Unit unit;
  Problem problem = prepare(config, source, unit);
  Model model{problem.table, problem.encoding, config.activation, config.architecture().output};
  model.schema.values.reset();
  model.layers = std::visit(
      [&]<class T>(const Problem::Values<T>& values) {
        Fit<T> fit(config, problem, values, unit, interrupt);
        const std::vector<PlainLayer> initial = fit.layers();
        fit.run(fit.training_rows(), Trace::none);
        return fit.unreduced(initial, fit.layers());
      },
      problem.values);
  if (problem.axes) model.layers.front() = problem.axes->expand(model.layers.front());
  return model;
}

std::optional<Result> Workbench::run(const Job& job, const Unit& unit,
                                     const std::stop_token& interrupt) {
  const Stopwatch stopwatch;
  const Config& config = job.config_of(unit);
  const Source& source = job.source_of(config);
  Result result;
  try {
    if (const std::uint64_t key = problem_key(config, source, unit); !problem_ || key != key_) {
      problem_.reset();  // First, so that two are never held.
      problem_ = prepare(config, source, unit);
      key_ = key;
    }
    result = run_unit(config, *problem_, unit, job.keep, interrupt);
  } catch (const Interrupted&) {
    return std::nullopt;
  } catch (const std::bad_alloc&) {
    result.failure = "out of memory";
  } catch (const std::exception& error) {
    result.failure = error.what();
  }
  Run& run = result.run;
  run.id = identify(config, unit);
  run.config = unit.config;
  run.split = unit.split;
  run.fold = unit.fold;
  run.seed = unit.seed;
  run.seconds = stopwatch.seconds();
  return result;
}

}  // namespace mlpsweep
