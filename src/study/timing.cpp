#include "mlpsweep/study/timing.hpp"

#include <algorithm>
#include <ctime>

#include "mlpsweep/kernels/cpu.hpp"
#include "mlpsweep/select/summary.hpp"
#include "mlpsweep/study/footprint.hpp"
#include "mlpsweep/sweep/estimate.hpp"
#include "mlpsweep/sweep/workbench.hpp"

namespace mlpsweep {
namespace {

constexpr size_t most_samples = 64;
constexpr double curve_points = 100;

// This thread's CPU time. The wall clock would mislead, since a plan is often made on a crowded
// login node.
double thread_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

// What was measured by training the first epochs of one unit.
struct TimedUnit {
  size_t config = 0;
  // An epoch's measured time divided by its estimate.
  double slowness = 1;
  double epochs = 0;
  // Whether training came to its own end, and was not cut short by the sampler.
  bool ended = false;
};

class Sampler {
 public:
  explicit Sampler(const Workload& workload)
      : workload_(workload), trial_{.sources = workload.sources} {}

  // Trains for about `seconds`. Nothing if that is too short for one epoch.
  std::optional<TimedUnit> sample(Unit unit, double seconds) {
    const Config& config = workload_.config_of(unit);
    const Estimate size = estimate(config, workload_);
    if (size.epoch_seconds > 2 * seconds || config.epochs == 0) return std::nullopt;
    const auto place = static_cast<size_t>(std::exchange(unit.config, 0));
    const auto train = [&](double epochs) {
      trial_.configs = {config};
      trial_.configs.front().epochs =
          static_cast<std::int32_t>(std::min<double>(epochs, config.epochs));
      const double began = thread_seconds();
      RunRow run = bench_.run(trial_, unit, {})->run;
      run.seconds = thread_seconds() - began;
      return run;
    };
    // This first call prepares the rows, which is not timed because many units share them.
    train(0);
    const double overhead = train(0).seconds;
    RunRow run = train(std::max(1.0, seconds / size.epoch_seconds / 10));
    const double affordable = seconds * run.epochs / std::max(1e-9, run.seconds - overhead);
    if (run.stop == Stop::epoch_limit && run.epochs < config.epochs && affordable > 2 * run.epochs)
      run = train(affordable);
    if (run.epochs <= 0) return std::nullopt;
    const bool ended = run.stop != Stop::epoch_limit || run.epochs == config.epochs;
    const double training = std::max(run.seconds - (ended ? 0 : overhead), run.seconds / 4);
    return TimedUnit{place, training / run.epochs / size.epoch_seconds,
                     static_cast<double>(run.epochs), ended};
  }

 private:
  const Workload& workload_;
  Workload trial_;
  OneBlasThread blas_;
  Workbench bench_;
};

// For a run that the sampler cut short, this is the mean length of the sampled runs that ended
// later. If there are none, it is the geometric mean of the epochs so far and the limit.
double likely_epochs(const TimedUnit& sample, const Config& config, bool fixed_length,
                     std::span<const TimedUnit> samples) {
  if (fixed_length) return config.epochs;
  if (sample.ended) return sample.epochs;
  RunningMean longer;
  for (const TimedUnit& other : samples) {
    if (other.ended && other.epochs > sample.epochs)
      longer.add(std::min<double>(other.epochs, config.epochs));
  }
  return std::isnan(longer.mean()) ? std::sqrt(sample.epochs * config.epochs) : longer.mean();
}

// Draws `count` units by systematic sampling. `chances` gives a unit's chance by its config, and
// they sum to 1 over the units. Each step is offset by the golden ratio, or the steps would keep
// landing on the same rate of a grid.
std::vector<Unit> draw(std::span<const Unit> units, std::span<const double> chances, size_t count) {
  std::vector<Unit> drawn;
  const auto next = [&] {
    const auto step = static_cast<double>(drawn.size());
    return (step + std::fmod(0.5 + 0.618034 * step, 1)) / static_cast<double>(count);
  };
  for (double passed = 0; const Unit& unit : units) {
    passed += chances[static_cast<size_t>(unit.config)];
    while (drawn.size() < count && passed > next()) drawn.push_back(unit);
  }
  return drawn;
}

std::vector<TimedUnit> take_samples(const Workload& workload, std::span<const Unit> drawn,
                                    double budget_seconds) {
  Sampler sampler(workload);
  std::vector<TimedUnit> samples;
  const double end = thread_seconds() + budget_seconds;
  // The units are taken in strides, so that a sample that runs out of time still spans the grid. 67
  // is a prime above `most_samples`, so every unit is reached.
  for (size_t i = 0; i < drawn.size() && (samples.empty() || thread_seconds() < end); ++i) {
    const Unit& unit = drawn[i * 67 % drawn.size()];
    const double epoch_seconds = estimate(workload.config_of(unit), workload).epoch_seconds;
    const double seconds =
        std::max(2 * budget_seconds / most_samples, std::min(budget_seconds, epoch_seconds));
    if (const std::optional<TimedUnit> sample = sampler.sample(unit, seconds))
      samples.push_back(*sample);
  }
  return samples;
}

class WeightedMean {
 public:
  void add(double value, double weight) {
    sum_ += weight * value;
    weight_ += weight;
  }
  double value() const { return weight_ > 0 ? sum_ / weight_ : 1; }

 private:
  double sum_ = 0;
  double weight_ = 0;
};

}  // namespace

// Costly units decide the time, and all units alike the file's size. So half of a unit's chance to
// be drawn is its share of the cost, and the means are weighted to undo that.
Timing time_sample(const Workload& workload, std::span<const Unit> units, double budget_seconds) {
  std::vector<double> costs;
  for (const Config& config : workload.configs)
    costs.push_back(estimate(config, workload).epoch_seconds * std::max(1, config.epochs));
  double total = 0;
  double longest = 0;
  for (const Unit& unit : units) {
    total += costs[static_cast<size_t>(unit.config)];
    longest = std::max(longest, costs[static_cast<size_t>(unit.config)]);
  }
  std::vector<double> chances = costs;
  for (double& chance : chances)
    chance = (chance / total + 1 / static_cast<double>(units.size())) / 2;
  const std::vector<TimedUnit> samples = take_samples(
      workload, draw(units, chances, std::min(most_samples, units.size())), budget_seconds);

  WeightedMean slowness;
  WeightedMean time_share;
  WeightedMean curve_share;
  for (const TimedUnit& sample : samples) {
    const Config& config = workload.configs[sample.config];
    const Estimate size = estimate(config, workload);
    const double epochs = likely_epochs(sample, config, size.fixed_length, samples);
    const double chance = chances[sample.config];
    slowness.add(sample.slowness, costs[sample.config] / chance);
    time_share.add(sample.slowness * epochs / config.epochs, costs[sample.config] / chance);
    const double most_points = workload.keep.trace == Trace::full
                                   ? config.epochs
                                   : std::min<double>(config.epochs, curve_points);
    curve_share.add(std::min(1.0, epochs / most_points),
                    (size.file_bytes - size.least_file_bytes) / chance);
  }
  const Footprint need = footprint(workload, units);
  return {.sampled = samples.size(),
          .core_seconds = total * time_share.value(),
          .most_core_seconds = total * slowness.value(),
          .longest_unit_seconds = longest * slowness.value(),
          .file_bytes = std::lerp(need.least_file_bytes, need.file_bytes, curve_share.value())};
}

double measure_slowness(const Workload& workload, double time_limit) {
  const auto cost = [&](const Config& config) {
    return estimate(config, workload).epoch_seconds * config.epochs;
  };
  const auto largest = std::ranges::max_element(workload.configs, {}, cost);
  if (100 * cost(*largest) < time_limit) return 1;
  const Unit unit{.config = static_cast<std::int32_t>(largest - workload.configs.begin())};
  return Sampler(workload)
      .sample(unit, std::min(0.2, time_limit / 50))
      .value_or(TimedUnit{})
      .slowness;
}

}  // namespace mlpsweep
