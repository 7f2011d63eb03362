#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <optional>
#include <queue>
#include <tuple>
#include <vector>

#include "mlpsweep/farm/scheduler.hpp"

namespace mlpsweep::test {

struct SimulatedRound {
  std::vector<Unit> finished;  // In the order in which they began.
  size_t batches = 0;
  size_t setups = 0;
  double work_seconds = 0;  // Training alone: neither set-up nor waiting.
  double seconds = 0;
};

// Drives the real scheduler with a simulated clock. Its workers behave as the real ones do: they
// keep their last problem, and hand back the rest of a batch that has proved slow.
class Simulation {
 public:
  struct Options {
    size_t workers = 1;
    double latency = 2e-3;  // From the end of a batch until the answer to it arrives.
    double time_limit = INFINITY;
    std::function<double(const Unit&)> seconds;
  };

  Simulation(std::vector<Unit> units, std::vector<UnitCost> costs, Options options)
      : options_(std::move(options)),
        scheduler_(std::move(units), std::move(costs), options_.workers),
        workers_(options_.workers) {}

  SimulatedRound run() {
    for (assign(); !ends_.empty(); assign()) {
      const auto [time, number] = ends_.top();
      ends_.pop();
      round_.seconds = time;
      const Batch batch = std::move(workers_[number].batches.front());
      workers_[number].batches.pop_front();
      for (size_t i = 0; i < batch.seconds.size(); ++i)
        scheduler_.record(batch.units[i], batch.seconds[i]);
      scheduler_.end_batch(number, std::span(batch.units).subspan(batch.seconds.size()));
    }
    return round_;
  }

 private:
  struct Batch {
    std::vector<Unit> units;
    std::vector<double> seconds{};  // Of those that are not handed back.
  };
  struct Worker {
    std::deque<Batch> batches;
    double free_at = 0;
    std::optional<RowsKey> problem;
  };
  using End = std::pair<double, size_t>;

  void assign() {
    for (Assignment& assignment : scheduler_.assign(options_.time_limit - round_.seconds)) {
      Worker& worker = workers_[assignment.worker];
      Batch& batch = worker.batches.emplace_back(Batch{std::move(assignment.units)});
      double spent = 0;
      for (const Unit& unit : batch.units) {
        spent += batch.seconds.emplace_back(work(worker, unit));
        if (spent > longest_batch_seconds) break;
      }
      worker.free_at = std::max(worker.free_at, round_.seconds + options_.latency) + spent;
      ends_.emplace(worker.free_at, assignment.worker);
      ++round_.batches;
    }
  }

  double work(Worker& worker, const Unit& unit) {
    const UnitCost& cost = scheduler_.forecast().cost(unit);
    const bool is_new =
        std::exchange(worker.problem, cost.rows_key_of(unit)) != cost.rows_key_of(unit);
    const double seconds = options_.seconds(unit);
    round_.finished.push_back(unit);
    round_.setups += is_new ? 1 : 0;
    round_.work_seconds += seconds;
    return seconds + (is_new ? cost.setup_seconds : 0);
  }

  Options options_;
  Scheduler scheduler_;
  std::vector<Worker> workers_;
  std::priority_queue<End, std::vector<End>, std::greater<>> ends_;
  SimulatedRound round_;
};

}  // namespace mlpsweep::test
