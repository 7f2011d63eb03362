// How busy `tune` keeps a number of workers, on a simulated clock.
//
//   bench_tune_workers TABLE EFFORT WORKERS...
//
// Each round is trained on one real thread, and then played through the real scheduler with the
// times that its units took. Workers count as idle while the search thinks between rounds.
#include <fmt/format.h>

#include <map>

#include "mlpsweep/search/tune.hpp"
#include "mlpsweep/study/study.hpp"
#include "support/simulation.hpp"

using namespace mlpsweep;

namespace {

struct SimulatingRunner final : Runner {
  explicit SimulatingRunner(Study& real) : real(real) {}

  bool run(const Workload& workload, std::vector<Unit> units, const Observe& observe) override {
    const Stopwatch clock;
    std::map<Unit, double> times;
    real.run(workload, units, [&](const Result& result) {
      work_seconds += times[result.run.unit()] = result.run.seconds;
      observe(result);
    });
    const auto seconds = [&](const Unit& unit) { return times.at(unit); };
    for (auto& [workers, sum] : simulated_seconds) {
      const test::Simulation::Options options{.workers = workers, .seconds = seconds};
      sum += test::Simulation(units, unit_costs(workload), options).run().seconds;
    }
    real_seconds += clock.seconds();
    return true;
  }

  Study& real;
  std::map<size_t, double> simulated_seconds;  // For each number of workers.
  double work_seconds = 0;
  double real_seconds = 0;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4) throw InputError("usage: bench_tune_workers TABLE EFFORT WORKERS...");
  Tuning tuning = plan_tuning({{.settings = {{"data", {argv[1]}}, {"threads", {"1"}}}}},
                              {.effort = parse_effort(argv[2])});
  Caller caller;
  Study study(caller, tuning.sweep, "");
  SimulatingRunner runner(study);
  for (int i = 3; i < argc; ++i) runner.simulated_seconds[std::stoul(argv[i])] = 0;
  const Stopwatch clock;
  tune(runner, tuning);
  const double thinking = clock.seconds() - runner.real_seconds;
  for (const auto& [workers, seconds] : runner.simulated_seconds) {
    const double busy = runner.work_seconds / static_cast<double>(workers) / (seconds + thinking);
    fmt::print("{} workers: {:.0f}% busy, over {:.2f} s, of which {:.2f} s lie between rounds\n",
               workers, 100 * busy, seconds + thinking, thinking);
  }
} catch (const std::exception& error) {
  std::fputs(fmt::format("{}\n", error.what()).c_str(), stderr);
  return 1;
}
