#include "mlpsweep/study/study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <utility>

#include "mlpsweep/kernels/cpu.hpp"
#include "mlpsweep/study/timing.hpp"
#include "mlpsweep/study/version.hpp"

namespace mlpsweep {
namespace {

// How far past the time limit results are still taken, and the last merge may go on.
constexpr double late_result_seconds = 1;
constexpr double late_merge_seconds = 5;
constexpr double least_merge_seconds = 2;  // Waiting for a hung rank can use up all of the above.

Launch describe_launch(const Caller& caller, const Sweep& sweep, const MemoryLimits& limits) {
  const Placement& placement = caller.cluster.placement();
  const size_t threads = choose_threads(placement, sweep.launch, sweep.workload, limits);
  std::random_device entropy;
  return {.id = std::int64_t{entropy() >> 1} << 32 | entropy(),
          .command = caller.command,
          .job = caller.job_text,
          .version = std::string(version),
          .commit = std::string(commit),
          .libraries = libraries(placement),
          .kernels = kernel_names(),
          .host = host_name(),
          .ranks = placement.ranks,
          .workers = placement.ranks * static_cast<std::int32_t>(threads),
          .slurm_job = environment("SLURM_JOB_ID"),
          .started = utc_now(),
          .units_left = 0,
          .units_in_all_shards =
              sweep.shard.count > 1 ? static_cast<std::int64_t>(count_units(sweep)) : 0};
}

// Numbers the configs that the units use from 0, and returns the numbers that they had.
std::vector<std::int32_t> renumber_configs(std::vector<Unit>& units) {
  std::vector<std::int32_t> numbers;
  for (Unit& unit : units) {
    if (numbers.empty() || numbers.back() != unit.config) numbers.push_back(unit.config);
    unit.config = static_cast<std::int32_t>(numbers.size() - 1);
  }
  return numbers;
}

}  // namespace

Study::SimdChoice::SimdChoice(const std::string& name) : is_chosen_(!name.empty()) {
  if (is_chosen_) use_simd_target(name);
}

Study::SimdChoice::~SimdChoice() {
  if (is_chosen_) use_simd_target("");
}

Study::Study(Caller& caller, Sweep& sweep, const std::string& output,
             std::span<const std::string> derived_from)
    : caller_(caller),
      options_(sweep.launch),
      time_limit_(sweep.time_limit),
      simd_(sweep.launch.simd),
      farm_(caller.cluster),
      inbox_(describe_launch(caller, sweep, limits_)),
      outcome_{.workers = static_cast<size_t>(inbox_.launch().workers)} {
  for (const Source& source : sweep.workload.sources) inbox_.add(source.dataset);
  if (!options_.skip.empty()) {
    skipped_ = StoredUnits(open_results(options_.skip));
    check_same_data(datasets_of(sweep.workload), skipped_.files());
  }
  if (!output.empty()) open_output(sweep.workload, output, derived_from);
  for (Source& source : sweep.workload.sources) farm_.share(source);
}

void Study::open_output(const Workload& workload, const std::string& path,
                        std::span<const std::string> derived_from) {
  Output& output = output_.emplace(path, derived_from);
  for (const std::string& notice : output.notices()) caller_.say(notice);
  stored_ = StoredUnits(output.take_found());
  const std::vector<Reader>& found = stored_.files();
  const std::vector<Dataset> datasets = datasets_of(workload);
  check_same_data(datasets, found);
  Store& store = store_.emplace(output, inbox_, found);
  if (!found.empty() && has_moved(datasets, found.front())) store.write_part();
}

// A search has many configs, but uses few in each round. The round gets a workload with only those,
// so that its cost does not grow with the search.
bool Study::run(const Workload& workload, std::vector<Unit> units, const Observe& observe) {
  const std::vector<std::int32_t> numbers = renumber_configs(units);
  if (numbers.size() == workload.configs.size())
    return run_round(workload, std::move(units), observe);
  Workload own{.sources = workload.sources, .keep = workload.keep};
  for (const std::int32_t number : numbers) own.configs.push_back(workload.config_of({number}));
  const Observe renumbered = [&](const Result& result) {
    Result copy = result;
    copy.run.config = numbers[static_cast<size_t>(result.run.config)];
    observe(copy);
  };
  return run_round(own, std::move(units), observe ? renumbered : observe);
}

bool Study::run_round(const Workload& workload, std::vector<Unit> units, const Observe& observe) {
  outcome_.planned += units.size();
  inbox_.launch().units_planned += std::ssize(units);
  const bool trains_all = workload.keep.nets == KeepNets::always;
  Request unstored(workload, trains_all ? units : std::exchange(units, {}));
  skipped_.remove_done(unstored, trains_all ? Observe{} : observe);
  if (output_) requests_.push_back(unstored);
  stored_.remove_done(unstored, trains_all ? Observe{} : observe);
  inbox_.launch().units_left += std::ssize(unstored.units);
  if (!trains_all) units = std::move(unstored.units);
  if (units.empty()) return outcome_.ending == Ending::complete;

  const size_t threads = choose_threads(caller_.cluster.placement(), options_, workload, limits_);
  check_before_training(workload, units);
  Scheduler scheduler(std::move(units), costs_of(workload),
                      threads * static_cast<size_t>(caller_.cluster.placement().ranks));
  // A file that a merge has replaced keeps its disk space while it is open, so it is closed here. A
  // search, which observes its results, keeps it open for its later rounds.
  if (!observe) stored_ = StoredUnits();
  const auto deliver = [&](Result result) {
    // Well past the time limit, results with details are dropped, since workers can make them far
    // faster than they can be written.
    if (!result.details.empty() && outcome_.run > 0 && seconds_left() < -late_result_seconds) {
      ++outcome_.left;
      return;
    }
    ++outcome_.run;
    outcome_.busy_seconds += result.run.seconds;
    outcome_.failed += result.run.stop == Stop::failed ? 1 : 0;
    if (observe) observe(result);
    if (trains_all && !std::ranges::binary_search(unstored.units, result.run.unit())) return;
    --inbox_.launch().units_left;
    inbox_.add(workload, std::move(result));
    if (store_) store_->save_if_full();
  };
  train(workload, scheduler, {threads, options_.simd, deliver});
  note_too_long(workload, scheduler.forecast());
  return outcome_.ending == Ending::complete;
}

void Study::check_before_training(const Workload& workload, std::span<const Unit> units) {
  if (!output_) return;
  const std::string space = check_space(workload, units, *output_);
  if (outcome_.run > 0) return;  // One round's warnings are enough.
  for (const std::string& warning : {space, check_kernels(inbox_.launch(), stored_.files())}) {
    if (!warning.empty()) caller_.say(warning);
  }
}

std::vector<UnitCost> Study::costs_of(const Workload& workload) {
  std::vector<double> seen;
  seen.reserve(workload.configs.size());
  for (const Config& config : workload.configs) {
    const double own = stored_.seconds_seen(config.id);
    seen.push_back(std::isnan(own) ? skipped_.seconds_seen(config.id) : own);
  }
  if (!slowness_) slowness_ = time_limit_ > 0 ? measure_slowness(workload, time_limit_) : 1;
  return unit_costs(workload, seen, *slowness_);
}

void Study::train(const Workload& workload, Scheduler& scheduler, RoundOptions options) {
  const Stopwatch wall;
  const Forecast& forecast = scheduler.forecast();
  Round round(farm_, workload, scheduler, std::move(options));
  bool ran_out = false;
  for (bool going = true; going;) {
    if (caller_.should_stop()) round.interrupt();
    const double left = seconds_left();
    ran_out = ran_out || (left <= 0 && !round.was_interrupted());
    going = round.serve(left);
    // After a signal everything is saved at once, since a kill may follow within a moment.
    if (store_) round.was_interrupted() ? store_->save() : store_->save_if_due();
    caller_.show({outcome_.planned - forecast.units_left(), outcome_.planned,
                  forecast.seconds_left() / static_cast<double>(outcome_.workers)});
    const bool is_merging = going && store_ && !round.was_interrupted() && store_->tidy();
    if (going && !is_merging) round.wait();
  }
  outcome_.round_seconds += wall.seconds();
  outcome_.left += forecast.units_left();
  if (outcome_.left == 0) return;
  const bool was_asked = round.was_interrupted() && !ran_out;
  outcome_.ending = caller_.cluster.is_abandoned() ? Ending::silent_rank
                    : was_asked                    ? Ending::stop_request
                                                   : Ending::time_limit;
}

// Lists the configs whose units would outlast the time limit. One that might stop early is listed
// only if this whole launch finished nothing.
void Study::note_too_long(const Workload& workload, const Forecast& forecast) {
  const bool was_in_vain = outcome_.run == outcome_.failed && outcome_.ending == Ending::time_limit;
  for (Unit unit; time_limit_ > 0 && unit.config < std::ssize(workload.configs); ++unit.config) {
    if (forecast.units_left(unit) > 0 && (was_in_vain || forecast.is_firm(unit)) &&
        forecast.seconds(unit) > time_limit_) {
      outcome_.too_long.emplace_back(workload.config_of(unit), forecast.seconds(unit));
    }
  }
}

std::optional<Answer> Study::stored_answer() const {
  return stored_.files().empty() ? std::nullopt : stored_.files().front().answer();
}

Outcome Study::finish(const std::optional<Answer>& answer) {
  outcome_.failures = inbox_.launch().failures;
  if (!store_) return outcome_;
  stored_ = StoredUnits();
  // If the last merge would overrun the time limit, a launch that has trained leaves it to the
  // next. That one has nothing to train, and always completes the merge.
  const bool may_give_up = time_limit_ > 0 && outcome_.run > 0 && !answer;
  const double left = time_limit_ + late_merge_seconds - caller_.since_start.seconds();
  const bool is_merged =
      store_->finish(answer, may_give_up ? std::max(left, least_merge_seconds) : INFINITY);
  if (outcome_.ending == Ending::complete) {
    outcome_.left = is_merged ? count_missing() : 0;
    if (outcome_.left > 0) outcome_.ending = Ending::units_missing;
    if (!is_merged) outcome_.ending = Ending::time_limit;
  }
  store_.reset();
  output_.reset();
  return outcome_;
}

// Whatever happened to the file and its parts meanwhile, this looks at what is there now.
size_t Study::count_missing() {
  std::vector<Reader> files;
  if (std::optional<Reader> file = output_->open()) files.push_back(*std::move(file));
  StoredUnits final(std::move(files));
  size_t missing = 0;
  for (Request& request : requests_) {
    final.remove_recorded(request);
    missing += request.units.size();
  }
  return missing;
}

double Study::seconds_left() const {
  if (time_limit_ == 0) return INFINITY;
  const double left = time_limit_ - caller_.since_start.seconds();
  if (!store_) return left;
  // Twice the time of the last merge is set aside. Of that, what is due to earlier launches'
  // results is capped at a quarter of the limit, so that a large file still leaves time to train.
  const double excused = std::max(0.0, 2 * store_->inherited_seconds() - time_limit_ / 4);
  return left - (2 * store_->seconds_to_finish() - excused);
}

}  // namespace mlpsweep
