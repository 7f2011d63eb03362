#include "mlpsweep/study/plan.hpp"

#include <algorithm>

#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/select/summary.hpp"
#include "mlpsweep/sweep/estimate.hpp"
#include "mlpsweep/sweep/run_unit.hpp"

namespace mlpsweep {
namespace {

constexpr size_t most_samples = 64;
constexpr double curve_points = 100;

std::vector<double> count_by_config(const Job& job, std::span<const Unit> units) {
  std::vector<double> counts(job.configs.size());
  for (const Unit& unit : units) ++counts[static_cast<size_t>(unit.config)];
  return counts;
}

// The start of one unit.
struct Sample {
  double slowness = 1;  // Of an epoch, over its estimate.
  double epochs = 0;
  bool ended = false;  // By a rule of its own.
};

class Sampler {
 public:
  explicit Sampler(const Job& job) : job_(job), trial_{.sources = job.sources} {}

  // Trains for about `seconds`. Nothing if that is too short for one epoch.
  std::optional<Sample> sample(Unit unit, double seconds) {
    const Config& config = job_.config_of(unit);
    const Estimate size = estimate(config, job_);
    if (size.epoch_seconds > 2 * seconds || config.epochs == 0) return std::nullopt;
    unit.config = 0;
    const auto train = [&](double epochs) {
      trial_.configs = {config};
      trial_.configs.front().epochs =
          static_cast<std::int32_t>(std::min<double>(epochs, config.epochs));
      return bench_.run(trial_, unit, {})->run;
    };
    train(0);  // Prepares the problem, which many units share.
    const double overhead = train(0).seconds;
    Run run = train(std::max(1.0, seconds / size.epoch_seconds / 10));
    const double affordable = seconds * run.epochs / std::max(1e-9, run.seconds - overhead);
    if (run.stop == Stop::epoch_limit && run.epochs < config.epochs && affordable > 2 * run.epochs)
      run = train(affordable);
    if (run.epochs <= 0) return std::nullopt;
    const bool ended = run.stop != Stop::epoch_limit || run.epochs == config.epochs;
    const double training = std::max(run.seconds - (ended ? 0 : overhead), run.seconds / 4);
    return Sample{training / run.epochs / size.epoch_seconds, static_cast<double>(run.epochs),
                  ended};
  }

 private:
  const Job& job_;
  Job trial_;
  Workbench bench_;
};

// A run that was cut short is taken to last as long as the sampled runs that went further did, or
// with none such, to the geometric middle of what it has run and what it may.
double likely_epochs(const Sample& sample, const Config& config, bool fixed_length,
                     std::span<const Sample> samples) {
  if (fixed_length) return config.epochs;
  if (sample.ended) return sample.epochs;
  Moments longer;
  for (const Sample& other : samples) {
    if (other.ended && other.epochs > sample.epochs)
      longer.add(std::min<double>(other.epochs, config.epochs));
  }
  return std::isnan(longer.mean()) ? std::sqrt(sample.epochs * config.epochs) : longer.mean();
}

}  // namespace

Footprint footprint(const Job& job, std::span<const Unit> units) {
  Footprint need;
  const std::vector<double> counts = count_by_config(job, units);
  for (size_t i = 0; i < counts.size(); ++i) {
    const Estimate size = estimate(job.configs[i], job);
    if (size.memory_bytes > need.worker_bytes) need.largest = &job.configs[i];
    need.worker_bytes = std::max(need.worker_bytes, size.memory_bytes);
    need.least_file_bytes += counts[i] * size.least_file_bytes;
    need.file_bytes += counts[i] * size.file_bytes;
  }
  for (const Source& source : job.sources) {
    if (source.table.values)
      need.table_bytes +=
          static_cast<double>(source.table.rows * source.table.width * sizeof(double));
  }
  return need;
}

// Units are drawn at even steps of the estimated cost, so each stands for an equal share of it. The
// steps are offset by the golden ratio, or they would keep landing on the same rate of a grid.
Timing time_sample(const Job& job, std::span<const Unit> units, double budget_seconds) {
  std::vector<Estimate> sizes;
  for (const Config& config : job.configs) sizes.push_back(estimate(config, job));
  const auto size_of = [&](const Unit& unit) { return sizes[static_cast<size_t>(unit.config)]; };
  const auto cost = [&](const Unit& unit) {
    return size_of(unit).epoch_seconds * job.config_of(unit).epochs;
  };
  double total = 0;
  double longest = 0;
  for (const Unit& unit : units) {
    total += cost(unit);
    longest = std::max(longest, cost(unit));
  }

  const size_t count = std::min(most_samples, units.size());
  std::vector<Unit> drawn;
  double passed = 0;
  for (const Unit& unit : units) {
    passed += cost(unit);
    const auto place = [&] {
      return static_cast<double>(drawn.size()) +
             std::fmod(0.5 + 0.618034 * static_cast<double>(drawn.size()), 1);
    };
    while (drawn.size() < count && passed > total * place() / static_cast<double>(count))
      drawn.push_back(unit);
  }

  Sampler sampler(job);
  std::vector<Sample> samples;
  std::vector<Unit> sampled;
  const Stopwatch spent;
  // In strides, so that a sample that runs out of time still spans the grid.
  for (size_t i = 0; i < drawn.size() && (samples.empty() || spent.seconds() < budget_seconds);
       ++i) {
    const Unit& unit = drawn[i * 67 % drawn.size()];
    const double seconds = std::max(2 * budget_seconds / most_samples,
                                    std::min(budget_seconds, size_of(unit).epoch_seconds));
    if (const std::optional<Sample> sample = sampler.sample(unit, seconds)) {
      samples.push_back(*sample);
      sampled.push_back(unit);
    }
  }

  const Footprint need = footprint(job, units);
  if (samples.empty()) return {0, total, total, longest, need.file_bytes};
  Moments slowness;
  Moments share;
  Moments curve_share;
  for (size_t i = 0; i < samples.size(); ++i) {
    const Config& config = job.config_of(sampled[i]);
    const double epochs =
        likely_epochs(samples[i], config, size_of(sampled[i]).fixed_length, samples);
    slowness.add(samples[i].slowness);
    share.add(samples[i].slowness * epochs / config.epochs);
    const double most_points = job.keep.trace == Trace::full
                                   ? config.epochs
                                   : std::min<double>(config.epochs, curve_points);
    curve_share.add(std::min(1.0, epochs / most_points));
  }
  return {.sampled = samples.size(),
          .core_seconds = total * share.mean(),
          .most_core_seconds = total * slowness.mean(),
          .longest_unit_seconds = longest * slowness.mean(),
          .file_bytes = std::lerp(need.least_file_bytes, need.file_bytes, curve_share.mean())};
}

double measure_slowness(const Job& job, double time_limit) {
  const auto cost = [&](const Config& config) {
    return estimate(config, job).epoch_seconds * config.epochs;
  };
  const auto largest = std::ranges::max_element(job.configs, {}, cost);
  if (100 * cost(*largest) < time_limit) return 1;
  const Unit unit{.config = static_cast<std::int32_t>(largest - job.configs.begin())};
  return Sampler(job).sample(unit, std::min(0.2, time_limit / 50)).value_or(Sample{}).slowness;
}

}  // namespace mlpsweep
