#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "mlpsweep/farm/round.hpp"
#include "mlpsweep/store/resume.hpp"
#include "mlpsweep/store/store.hpp"
#include "mlpsweep/study/resources.hpp"
#include "mlpsweep/sweep/grid.hpp"
#include "mlpsweep/sweep/runner.hpp"

namespace mlpsweep {

struct Progress {
  size_t done = 0;
  size_t total = 0;
  double seconds_left = 0;
};

// The command or Python call that a launch works for, and how to report to it. Every callback is
// made on the caller's thread. If one throws, the round ends and the exception reaches the caller.
struct Caller {
  Cluster& cluster = lone_process();
  Stopwatch since_start{};
  std::string command{};
  std::string job_text{};
  std::function<void(const std::string&)> say = [](const std::string&) {};
  std::function<void(const Progress&)> show = [](const Progress&) {};
  // Asked at least every 20 ms while units run.
  std::function<bool()> should_stop = [] { return false; };
};

enum class Ending {
  complete,
  time_limit,
  stop_request,
  silent_rank,
  units_missing,  // Finished units are not in the file, as something else moved or deleted them.
};

// How a launch went.
struct Outcome {
  Ending ending = Ending::complete;
  size_t planned = 0;
  size_t run = 0;
  size_t left = 0;
  size_t failed = 0;
  std::string failures;
  size_t workers = 0;
  double busy_seconds = 0;   // Summed over units.
  double round_seconds = 0;  // Wall time with units under way.
  // The configs whose units cannot fit in the time limit, each with the seconds that one would
  // take.
  std::vector<std::pair<Config, double>> too_long;
};

// One launch. With a results file, it runs whatever units the file lacks, a round at a time.
// Without one, it runs them all and keeps the results in memory. No worker thread outlives a call.
class Study final : public Runner {
 public:
  // It takes the launch options and the tables from `sweep`, and moves the tables to memory that a
  // node's ranks share. An empty `output` means no file. The output is no more public than the
  // files that it is `derived_from`. Throws an InputError if the output or the machine will not do.
  Study(Caller& caller, Sweep& sweep, const std::string& output,
        std::span<const std::string> derived_from = {});
  Study(const Study&) = delete;
  Study& operator=(const Study&) = delete;

  // With KeepNets::always it trains stored units too, and leaves what is stored of them as it is.
  bool run(const Workload& workload, std::vector<Unit> units, const Observe& observe = {}) override;

  // The answer that the file had at the start.
  std::optional<Answer> stored_answer() const;

  // Completes the file and lets go of it. The ending is `complete` only if every unit that was
  // asked for has then been found in the file at the output's path.
  Outcome finish(const std::optional<Answer>& answer = {});

  // The results of a study that has no file.
  Results take_results() { return inbox_.take(); }

 private:
  // Applies the `simd` setting while it lives. As a member, it also undoes that if the constructor
  // throws, which matters in a Python process that goes on to train again.
  class SimdChoice {
   public:
    explicit SimdChoice(const std::string& name);
    SimdChoice(const SimdChoice&) = delete;
    SimdChoice& operator=(const SimdChoice&) = delete;
    ~SimdChoice();

   private:
    bool is_chosen_;
  };

  void open_output(const Workload& workload, const std::string& path,
                   std::span<const std::string> derived_from);
  bool run_round(const Workload& workload, std::vector<Unit> units, const Observe& observe);
  std::vector<UnitCost> costs_of(const Workload& workload);
  void check_before_training(const Workload& workload, std::span<const Unit> units);
  void train(const Workload& workload, Scheduler& scheduler, RoundOptions options);
  void note_too_long(const Workload& workload, const Forecast& forecast);
  size_t count_missing();
  double seconds_left() const;

  Caller& caller_;
  LaunchOptions options_;
  double time_limit_;
  SimdChoice simd_;  // Before `inbox_`, whose launch records the kernels in use.
  MemoryLimits limits_;
  Farm farm_;
  Inbox inbox_;
  std::optional<Output> output_;
  std::optional<Store> store_;
  StoredUnits stored_;  // The output as the launch found it.
  StoredUnits skipped_;
  std::vector<Request> requests_;  // What the output must hold in the end.
  std::optional<double> slowness_;
  Outcome outcome_;
};

}  // namespace mlpsweep
