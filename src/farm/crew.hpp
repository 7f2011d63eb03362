#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/farm/scheduler.hpp"
#include "mlpsweep/kernels/cpu.hpp"
#include "mlpsweep/sweep/workbench.hpp"
#include "protocol.hpp"

namespace mlpsweep {

// One rank's worker threads, for one round. Each starts when it is first given work.
class Crew {
 public:
  // The workers take their benches from `benches`, and leave them there for the next round.
  Crew(const Workload& workload, Cluster& cluster, size_t threads, std::vector<Workbench>& benches);
  ~Crew();

  void assign(Assignment assignment);

  // Units under way are abandoned, and every batch, now or later, ends at once.
  void interrupt() { interrupt_.request_stop(); }

  // The news of each worker that has ended a batch, or has held results for a while.
  std::vector<Report> collect();

  bool has_idle_worker();
  bool is_drained();  // No worker has a batch, or news of one.

  // Returns early when a batch ends.
  void wait(double seconds);

 private:
  struct Worker {
    Workbench* bench = nullptr;
    std::mutex mutex;
    std::condition_variable_any changed;
    std::deque<std::vector<Unit>> batches;  // The first is under way.
    Report report;
    size_t report_bytes = 0;
    Stopwatch since_collected;
    // It is declared last, so that it is joined before the other members are destroyed.
    std::jthread thread;
  };

  void work(Worker& worker, const std::stop_token& dismissed);
  void post(Worker& worker, Result result, const std::stop_token& dismissed);
  void wake_main_thread();

  const Workload& workload_;
  int rank_;
  OneBlasThread blas_;
  std::stop_source interrupt_;
  std::mutex mutex_;
  std::condition_variable woken_;
  bool has_news_ = false;
  std::vector<Worker> workers_;
};

}  // namespace mlpsweep
