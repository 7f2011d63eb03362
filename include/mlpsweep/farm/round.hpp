#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>

#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/farm/cluster.hpp"
#include "mlpsweep/farm/scheduler.hpp"
#include "mlpsweep/sweep/workbench.hpp"

namespace mlpsweep {

class Crew;
struct Report;

// What rank 0 keeps from one round to the next. It has no threads of its own.
class Farm {
 public:
  explicit Farm(Cluster& cluster) : cluster_(cluster) {}

  // Sends the other ranks a table that they lack, and points it at this node's shared copy.
  void share(Source& source);

 private:
  friend class Round;

  Cluster& cluster_;
  std::set<std::string> shared_;  // Digests.
  std::vector<Workbench> benches_;
};

struct RoundOptions {
  size_t threads = 1;  // In each rank.
  std::string simd{};
  std::function<void(Result)> deliver;
};

// Rank 0's side of running a list of units on every rank's workers, its own too:
//
//   for (Round round(...); round.serve(); round.wait()) { ... }
//
// It ends when the units are done, when none fits the time left, or soon after any rank interrupts.
class Round {
 public:
  Round(Farm& farm, const Workload& workload, Scheduler& scheduler, RoundOptions options);
  Round(const Round&) = delete;
  Round& operator=(const Round&) = delete;
  // Abandons what is under way. If even that throws, ending the process frees the other ranks.
  ~Round();  // NOLINT(bugprone-exception-escape)

  // Delivers results and hands out work, without blocking. False once the round is over.
  bool serve(double seconds_left = INFINITY);
  // Returns as soon as there may be something to serve, and within 20 ms.
  void wait();

  // Units under way are dropped. Finished ones are still delivered.
  void interrupt();
  bool was_interrupted() const { return interrupted_; }

 private:
  void listen();
  void take(std::vector<Report> reports);
  void notice_silence();
  bool is_over();

  Cluster& cluster_;
  Scheduler& scheduler_;
  RoundOptions options_;
  std::unique_ptr<Crew> crew_;
  bool interrupted_ = false;
  bool heard_ = false;

  // This clock runs only while rank 0 listens, so that a suspended launch blames no other rank.
  Stopwatch since_served_;
  double listened_ = 0;
  double next_roll_call_ = 0;
  double last_news_ = 0;
  // When each rank was last heard, from rank 1 on. It is empty for a process that is alone.
  std::vector<double> last_heard_;
};

// What the ranks other than 0 do: they work on each round until rank 0 dismisses them.
void serve_rounds(Cluster& cluster, const std::function<bool()>& should_stop);

}  // namespace mlpsweep
