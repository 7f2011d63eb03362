#pragma once

#include <functional>
#include <memory>
#include <string>

#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/farm/cluster.hpp"
#include "mlpsweep/farm/scheduler.hpp"
#include "mlpsweep/sweep/result.hpp"

namespace mlpsweep {

class Crew;
struct Report;

struct RoundOptions {
  size_t threads = 1;  // In each rank.
  std::string simd{};
  std::function<double()> seconds_left = [] { return INFINITY; };
  std::function<void(Result)> deliver;
};

// Rank 0's side of running a list of units on every rank's workers, its own too:
//
//   for (Round round(...); round.serve(); round.wait()) { ... }
//
// It ends when the units are done, none fits the time left, or any rank gets a signal to stop.
class Round {
 public:
  Round(Cluster& cluster, Job& job, Scheduler& scheduler, RoundOptions options);
  Round(const Round&) = delete;
  Round& operator=(const Round&) = delete;
  // Abandons what is under way. If even that throws, ending the process frees the other ranks.
  ~Round();  // NOLINT(bugprone-exception-escape)

  // Delivers results and hands out work, without blocking. False once the round is over.
  bool serve();
  void wait();

  bool was_interrupted() const { return interrupted_; }

 private:
  void take(std::vector<Report> reports);
  void interrupt();
  void tell_others(Tag tag);

  Cluster& cluster_;
  Scheduler& scheduler_;
  RoundOptions options_;
  std::unique_ptr<Crew> crew_;
  bool interrupted_ = false;
  bool heard_ = false;
};

// The other ranks' side: works on each round until rank 0 dismisses them.
void serve_rounds(Cluster& cluster);

}  // namespace mlpsweep
