// How busy the real scheduler keeps many workers, on a simulated clock.
//
//   bench_simulate [WORKERS [SEEDS]]
//
// The job is jobs/shibata.ini with more seeds. Its units take the times in simulate_times.txt, seed
// by seed and then over again.
#include <fmt/format.h>

#include <fstream>
#include <map>
#include <sstream>

#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/sweep/grid.hpp"
#include "support/simulation.hpp"

using namespace mlpsweep;

namespace {

using Cell = std::tuple<std::int32_t, std::int32_t, std::int32_t, double>;

std::map<Cell, std::vector<double>> read_times() {
  std::map<Cell, std::vector<double>> times;
  std::ifstream file(MLPSWEEP_SOURCE_DIR "/tests/bench/simulate_times.txt");
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    Cell cell;
    std::apply([&](auto&... parts) { (words >> ... >> parts); }, cell);
    for (double milliseconds = 0; words >> milliseconds;) times[cell].push_back(milliseconds / 1e3);
  }
  return times;
}

}  // namespace

int main(int argc, char** argv) try {
  const size_t workers = argc > 1 ? std::stoul(argv[1]) : 1024;
  const Sweep sweep = make_sweep(
      {{"data",
        {"random:1000x10, random:10000x10, random:100000x10, random:1000x100, random:1000x1000"}},
       {"rate", {"2..256x2"}},
       {"rate-exponent", {"1"}},
       {"seeds", {argc > 2 ? argv[2] : "1000"}}});
  const std::map<Cell, std::vector<double>> times = read_times();
  double longest = 0;
  const auto seconds = [&](const Unit& unit) {
    const Config& config = sweep.workload.config_of(unit);
    const auto& by_seed = times.at({config.inputs, config.outputs, config.hidden, config.rate});
    const double time = by_seed[static_cast<size_t>(unit.seed) % by_seed.size()];
    longest = std::max(longest, time);
    return time;
  };
  const Stopwatch real;
  const test::SimulatedRound round = test::Simulation(list_units(sweep), unit_costs(sweep.workload),
                                                      {.workers = workers, .seconds = seconds})
                                         .run();
  const double share = round.work_seconds / static_cast<double>(workers);
  fmt::print("{} units on {} workers: {:.1f}% busy, of a possible {:.1f}%, over {:.0f} s\n",
             round.finished.size(), workers, 100 * share / round.seconds,
             100 * share / std::max(share, longest), round.seconds);
  fmt::print("{:.0f} batches a second; {} set-ups; the simulation took {:.2f} s\n",
             static_cast<double>(round.batches) / round.seconds, round.setups, real.seconds());
} catch (const std::exception& error) {
  std::fputs(fmt::format("{}\n", error.what()).c_str(), stderr);
  return 1;
}
