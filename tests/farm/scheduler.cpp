#include <doctest/doctest.h>

#include <set>

#include "mlpsweep/base/random.hpp"
#include "support/simulation.hpp"

using namespace mlpsweep;
using test::SimulatedRound;
using test::Simulation;

namespace {

std::vector<Unit> grid(size_t configs, std::int32_t seeds) {
  std::vector<Unit> units;
  for (Unit unit; unit.config < static_cast<std::int32_t>(configs); ++unit.config) {
    for (unit.seed = 0; unit.seed < seeds; ++unit.seed) units.push_back(unit);
  }
  return units;
}

// Unless the options say otherwise, units take as long as their costs say.
SimulatedRound simulate(const std::vector<UnitCost>& costs, std::int32_t seeds,
                        Simulation::Options options) {
  if (!options.seconds)
    options.seconds = [&](const Unit& unit) {
      return costs[static_cast<size_t>(unit.config)].size;
    };
  return Simulation(grid(costs.size(), seeds), costs, options).run();
}

std::multiset<std::int32_t> configs_of(const SimulatedRound& round) {
  std::multiset<std::int32_t> configs;
  for (const Unit& unit : round.finished) configs.insert(unit.config);
  return configs;
}

}  // namespace

TEST_CASE("every unit runs exactly once, however wrong the forecasts are") {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Random random(Purpose::patterns, {seed});
    const auto spread = [&](double least, double most) {
      return std::exp(random.uniform(std::log(least), std::log(most)));
    };
    std::vector<UnitCost> costs(static_cast<size_t>(spread(1, 30)));
    for (UnitCost& cost : costs) {
      cost = {.size = spread(1e-5, 100),
              .setup_seconds = spread(1e-6, 1),
              .fixed_length = random.uniform() < 0.3,
              .family = static_cast<std::uint64_t>(spread(1, 4)),
              .by_seed = random.uniform() < 0.5};
    }
    const auto seeds = static_cast<std::int32_t>(spread(1, 100));
    SimulatedRound round = simulate(costs, seeds,
                                    {.workers = static_cast<size_t>(spread(1, 200)),
                                     .seconds = [&](const Unit&) { return spread(1e-5, 10); }});
    std::ranges::sort(round.finished);
    CHECK(round.finished == grid(costs.size(), seeds));
  }
}

TEST_CASE("a costly unit starts first, so the round takes no longer than it does") {
  std::vector<UnitCost> costs(31, {.size = 1});
  costs.back() = {.size = 10, .family = 1};
  CHECK(simulate(costs, 1, {.workers = 4, .latency = 0}).seconds == doctest::Approx(10));
}

TEST_CASE("units that share a problem stay with one worker") {
  const std::vector<UnitCost> costs(20, {.size = 0.2, .setup_seconds = 1, .by_seed = true});
  CHECK(simulate(costs, 40, {.workers = 4}).setups == 40);
}

TEST_CASE("workers share one problem when there is no other") {
  const SimulatedRound round = simulate({{.size = 1}}, 80, {.workers = 8, .latency = 0});
  CHECK(round.seconds == doctest::Approx(10));
}

TEST_CASE("tiny units travel in batches that hide the latency") {
  const SimulatedRound round = simulate({{.size = 1e-4}}, 100'000, {.workers = 4, .latency = 5e-3});
  CHECK(round.batches < 500);
  CHECK(round.seconds < 1.05 * 2.5);  // Sent one by one, they would take over a minute.
}

TEST_CASE("a batch that proves slow is shared out again") {
  const SimulatedRound round =
      simulate({{.size = 1e-5}}, 400, {.workers = 4, .seconds = [](const Unit&) { return 1.0; }});
  CHECK(round.seconds < 102);
}

TEST_CASE("no unit starts that is known to outlast the time left") {
  const std::vector<UnitCost> costs{{.size = 100, .fixed_length = true},
                                    {.size = 4, .fixed_length = true},
                                    {.size = 0.9, .fixed_length = true}};
  const SimulatedRound round = simulate(costs, 5, {.time_limit = 10});
  CHECK(configs_of(round) == std::multiset{1, 1, 2, 2});
}

TEST_CASE("a unit that only might outlast the time left is tried after all the others") {
  const SimulatedRound round =
      simulate({{.size = 100}, {.size = 1}}, 1,
               {.time_limit = 10, .seconds = [](const Unit&) { return 1.0; }});
  REQUIRE(round.finished.size() == 2);
  CHECK(round.finished.back().config == 0);
}

TEST_CASE("times from earlier launches count as known") {
  const std::vector<UnitCost> costs{{.size = 1, .seen_seconds = 50},
                                    {.size = 50, .seen_seconds = 1}};
  const SimulatedRound round =
      simulate(costs, 2, {.time_limit = 10, .seconds = [](const Unit&) { return 1.0; }});
  CHECK(configs_of(round) == std::multiset{1, 1});
}

TEST_CASE("a config that has not run is forecast from those that have") {
  const std::vector<Unit> units = grid(2, 3);
  Forecast forecast({{.size = 10}, {.size = 100}}, units);
  CHECK(forecast.seconds_left() == doctest::Approx(330));
  forecast.record(units[0], 1);
  forecast.record(units[1], 3);
  CHECK(forecast.seconds(units[2]) == doctest::Approx(2));
  CHECK(forecast.seconds(units[3]) == doctest::Approx(20));
  CHECK(forecast.seconds_left() == doctest::Approx(62));
}
