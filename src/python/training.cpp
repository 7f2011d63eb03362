#include "training.hpp"

#include <fmt/format.h>

#include "mlpsweep/base/text.hpp"
#include "mlpsweep/search/tune.hpp"
#include "mlpsweep/store/stored_design.hpp"

namespace mlpsweep::python {
namespace {

constexpr std::string_view frame_path = "in-memory";

Caller caller_of(Watch& watch, std::string command) {
  return {.command = std::move(command),
          .say = [&watch](const std::string& text) { watch.warnings.push_back(text); },
          .show = [&watch](const Progress& progress) { watch.show(progress); },
          .should_stop = [&watch] { return watch.is_stopped(); }};
}

// The launch records it as a job file, so that `mlpsweep run --from` can repeat it.
Design design_of(const TrainingCall& call, Caller& caller) {
  Settings settings = settings_of(call.keywords);
  if (call.frame != nullptr) settings[std::string(data_setting.name)] = {std::string(frame_path)};
  const std::string text = call.job_file.empty() ? "" : read_job_file(call.job_file);
  Design design = apply_flags(parse_job(text, call.job_file), settings);
  caller.job_text = job_text(design);
  return design;
}

Loader loader_of(const TrainingCall& call, const Design& design) {
  if (call.frame == nullptr)
    return loader_from_results({call.output, skipped_file(design.front().settings)});
  return [&frame = *call.frame](const std::string&, const ReadOptions& options, size_t) {
    Source source = source_of(read_table(frame, options), options);
    // A results file refuses two tables with one path, so each frame gets a name of its own.
    source.dataset.path = fmt::format("{}-{}", frame_path, source.dataset.digest.substr(0, 8));
    return source;
  };
}

void note_reading(const Workload& workload, Watch& watch) {
  for (const auto& [dataset, table] : workload.sources) {
    watch.reading += dataset.columns;
    for (const Leak& leak : table.leaks) watch.warnings.push_back(leak.sentence);
    if (const auto dropped = static_cast<long long>(table.dropped_rows); dropped > 0)
      watch.warnings.push_back(fmt::format("Dropped {} with no target.", counted(dropped, "row")));
  }
}

void note_outcome(const Outcome& outcome, Watch& watch) {
  const auto units = [](size_t count) { return counted(static_cast<long long>(count), "unit"); };
  if (outcome.failed > 0) {
    const std::string text = fmt::format("{} failed ({})", units(outcome.failed), outcome.failures);
    if (outcome.failed == outcome.planned) throw std::runtime_error(text);
    watch.warnings.push_back(text);
  }
  if (outcome.ending == Ending::units_missing) {
    throw std::runtime_error(fmt::format(
        "the results file lacks {}: it or its parts were moved, deleted or damaged during the run",
        units(outcome.left)));
  }
  if (outcome.ending == Ending::time_limit)
    watch.warnings.push_back(
        fmt::format("Stopped for the time limit with {} left.", units(outcome.left)));
}

}  // namespace

Settings settings_of(const Keywords& keywords) {
  Settings settings;
  InputErrors errors;
  for (const auto& keyword : keywords) {
    errors.attempt([&] {
      const std::string name = setting_name(keyword.first);
      if (name == "output") check_not_results_file(name, keyword.second);
      settings[name] = {keyword.second};
    });
  }
  errors.throw_if_any();
  return settings;
}

Results run_sweep(const TrainingCall& call, Watch& watch) {
  Caller caller = caller_of(watch, "mlpsweep run");
  const Design design = design_of(call, caller);
  Sweep sweep = make_sweep(design, loader_of(call, design));
  note_reading(sweep.workload, watch);
  Study study(caller, sweep, call.output);
  study.run(sweep.workload, list_units(sweep));
  note_outcome(study.finish(), watch);
  return study.take_results();
}

std::unique_ptr<TunedModel> tune_table(const TrainingCall& call, const TuneOptions& options,
                                       Watch& watch) {
  Caller caller = caller_of(watch, "mlpsweep tune");
  const Design design = design_of(call, caller);
  Tuning tuning = plan_tuning(design, options, loader_of(call, design));
  note_reading(tuning.sweep.workload, watch);
  Study study(caller, tuning.sweep, call.output);
  std::optional<Answer> answer = tune(study, tuning, study.stored_answer());
  note_outcome(study.finish(answer), watch);
  if (!answer) return nullptr;
  return std::make_unique<TunedModel>(*std::move(answer),
                                      call.output.empty() ? study.take_results() : Results{});
}

}  // namespace mlpsweep::python
