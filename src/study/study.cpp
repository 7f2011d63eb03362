#include "mlpsweep/study/study.hpp"

#include <fmt/format.h>

#include <future>
#include <random>
#include <utility>

#include "mlpsweep/base/text.hpp"
#include "mlpsweep/farm/signals.hpp"
#include "mlpsweep/kernels/cpu.hpp"
#include "mlpsweep/store/resume.hpp"
#include "mlpsweep/study/plan.hpp"
#include "mlpsweep/study/resources.hpp"
#include "mlpsweep/study/version.hpp"

namespace mlpsweep {
namespace {

Launch describe_launch(const Caller& caller, const Sweep& sweep, size_t threads) {
  if (!sweep.launch.simd.empty()) use_simd_target(sweep.launch.simd);
  std::random_device entropy;
  return {.id = std::int64_t{entropy() >> 1} << 32 | entropy(),
          .command = caller.command,
          .job = caller.job_text,
          .version = std::string(version),
          .commit = std::string(commit),
          .libraries = libraries(),
          .kernels = kernel_names(),
          .host = host_name(),
          .ranks = caller.cluster.size(),
          .workers = caller.cluster.size() * static_cast<std::int32_t>(threads),
          .slurm_job = environment("SLURM_JOB_ID"),
          .started = utc_now(),
          .units_left = 0,
          .units_in_all_shards = sweep.shard.count > 1 ? std::llround(count_units(sweep)) : 0};
}

}  // namespace

Study::Study(Caller& caller, Sweep& sweep, const std::string& output)
    : caller_(caller),
      sweep_(sweep),
      threads_(choose_threads(caller.cluster, sweep)),
      output_(output),
      damaged_at_start_(output_.damaged_parts()),
      done_(open_done(sweep.job, output, sweep.launch.skip)),
      store_(output_, sweep.job, describe_launch(caller, sweep, threads_)),
      outcome_{.workers = static_cast<size_t>(store_.launch().workers)} {
  if (damaged_at_start_ > 0) {
    caller.say(fmt::format("Dropped {} of {}; no other units are lost.",
                           counted(static_cast<long long>(damaged_at_start_), "damaged part"),
                           output));
  }
  if (!done_.empty() && done_.front().path() == output && has_moved(sweep.job, done_.front()))
    store_.write_part();
}

bool Study::run(std::vector<Unit> units, const std::function<void(const Result&)>& observe) {
  Job& job = sweep_.job;
  const size_t planned = units.size();
  outcome_.planned += planned;
  remove_done(job, done_, units, observe);
  store_.plan(planned, units.size());
  const std::vector<double> seen = seconds_seen(job, done_);
  if (!observe) done_.clear();  // An open file keeps its space after a merge has replaced it.
  if (units.empty()) return true;
  check_space(job, units, output_, caller_.say);

  const double slowness = sweep_.time_limit > 0 ? measure_slowness(job, sweep_.time_limit) : 1;
  Scheduler scheduler(std::move(units), unit_costs(job, seen, slowness), outcome_.workers);
  train(scheduler, observe);

  const Forecast& forecast = scheduler.forecast();
  outcome_.left = forecast.units_left();
  // A unit that might stop early is named only once a whole launch has not been enough for it.
  const bool was_in_vain =
      std::cmp_equal(store_.launch().units_run, outcome_.failed) && !outcome_.signalled;
  for (Unit unit; sweep_.time_limit > 0 && unit.config < std::ssize(job.configs); ++unit.config) {
    if (forecast.units_left(unit) > 0 && (was_in_vain || forecast.is_firm(unit)) &&
        forecast.seconds(unit) > sweep_.time_limit) {
      outcome_.too_long.emplace_back(job.config_of(unit), forecast.seconds(unit));
    }
  }
  return outcome_.left == 0;
}

void Study::train(Scheduler& scheduler, const std::function<void(const Result&)>& observe) {
  const auto deliver = [&](Result result) {
    outcome_.busy_seconds += result.run.seconds;
    outcome_.failed += result.run.stop == Stop::failed ? 1 : 0;
    if (observe) observe(result);
    store_.add(std::move(result));
  };
  const Stopwatch wall;
  Round round(caller_.cluster, sweep_.job, scheduler,
              {.threads = threads_,
               .simd = sweep_.launch.simd,
               .seconds_left = [&] { return seconds_left(); },
               .deliver = deliver});
  const Forecast& forecast = scheduler.forecast();
  const auto attend = [&] {
    const bool going = round.serve();
    // A kill may follow a signal within a moment.
    round.was_interrupted() ? store_.save() : store_.save_if_due();
    caller_.show({outcome_.planned - forecast.units_left(), outcome_.planned,
                  forecast.seconds_left() / static_cast<double>(outcome_.workers)});
    return going;
  };
  while (attend()) {
    if (!round.was_interrupted()) store_.tidy(attend);
    if (scheduler.open_batches() > 0) round.wait();
  }
  outcome_.round_seconds += wall.seconds();
  outcome_.signalled = round.was_interrupted() && seconds_left() > 0;
}

bool Study::run_here(const std::function<void(const std::stop_token&)>& work) {
  const std::stop_source interrupt;
  std::future done = std::async(std::launch::async, work, interrupt.get_token());
  while (done.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
    if (stop_was_signalled() || seconds_left() <= 0) interrupt.request_stop();
    store_.save_if_due();
  }
  try {
    done.get();
  } catch (const Interrupted&) {
    ++outcome_.planned;
    outcome_.left = 1;
    outcome_.signalled = stop_was_signalled();
  }
  return outcome_.left == 0;
}

std::optional<Answer> Study::stored_answer() const {
  return done_.empty() || done_.front().path() == sweep_.launch.skip ? std::nullopt
                                                                     : done_.front().answer();
}

Outcome Study::finish(const std::optional<Answer>& answer) {
  done_.clear();
  store_.finish(answer);
  if (output_.damaged_parts() > damaged_at_start_) {
    throw std::runtime_error(fmt::format(
        "a part of {} was damaged on disk; run the same command again to redo its units",
        output_.path().string()));
  }
  outcome_.run = static_cast<size_t>(store_.launch().units_run);
  outcome_.failures = store_.launch().failures;
  return outcome_;
}

double Study::seconds_left() const {
  if (sweep_.time_limit == 0) return INFINITY;
  // The last merge needs time too, but a large file must not leave none to train in.
  const double reserve = std::min(sweep_.time_limit / 4, 2 * store_.expected_merge_seconds());
  return sweep_.time_limit - reserve - caller_.since_start.seconds();
}

}  // namespace mlpsweep
