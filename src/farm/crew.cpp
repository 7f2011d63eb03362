#include "crew.hpp"

#include <algorithm>
#include <cfenv>

namespace mlpsweep {
namespace {

constexpr double longest_held_seconds = 0.2;
constexpr size_t most_held_bytes = size_t{8} << 20;  // Past this the worker waits for rank 0.

}  // namespace

Crew::Crew(const Workload& workload, Cluster& cluster, size_t threads,
           std::vector<Workbench>& benches)
    : workload_(workload), rank_(cluster.placement().rank), blas_(threads), workers_(threads) {
  cluster.spread_over(threads);
  benches.resize(threads);
  for (size_t i = 0; i < threads; ++i) {
    workers_[i].bench = &benches[i];
    workers_[i].report.worker = static_cast<size_t>(rank_) * threads + i;
  }
}

Crew::~Crew() { interrupt(); }

void Crew::assign(Assignment assignment) {
  Worker& worker = workers_[assignment.worker % workers_.size()];
  if (!worker.thread.joinable()) {
    worker.thread = std::jthread(
        [this, &worker](const std::stop_token& dismissed) { work(worker, dismissed); });
  }
  const std::scoped_lock lock(worker.mutex);
  worker.batches.push_back(std::move(assignment.units));
  worker.changed.notify_one();
}

std::vector<Report> Crew::collect() {
  std::vector<Report> reports;
  for (Worker& worker : workers_) {
    const std::scoped_lock lock(worker.mutex);
    const bool is_stale =
        worker.report_bytes > 0 && worker.since_collected.seconds() > longest_held_seconds;
    if (worker.report.ended_batches == 0 && worker.report_bytes < most_held_bytes && !is_stale)
      continue;
    reports.push_back(std::exchange(worker.report, {.worker = worker.report.worker}));
    reports.back().interrupted = interrupt_.stop_requested();
    worker.report_bytes = 0;
    worker.since_collected.restart();
    worker.changed.notify_one();
  }
  return reports;
}

bool Crew::has_idle_worker() {
  return std::ranges::any_of(workers_, [](Worker& worker) {
    const std::scoped_lock lock(worker.mutex);
    return worker.batches.empty();
  });
}

bool Crew::is_drained() {
  return std::ranges::all_of(workers_, [](Worker& worker) {
    const std::scoped_lock lock(worker.mutex);
    return worker.batches.empty() && worker.report.ended_batches == 0;
  });
}

void Crew::wait(double seconds) {
  std::unique_lock lock(mutex_);
  woken_.wait_for(lock, std::chrono::duration<double>(seconds), [&] { return has_news_; });
  has_news_ = false;
}

void Crew::work(Worker& worker, const std::stop_token& dismissed) {
  const std::stop_token interrupt = interrupt_.get_token();
  std::fesetenv(FE_DFL_ENV);  // A thread inherits the rounding and the traps of its starter.
  const OneBlasThread blas;
  std::unique_lock lock(worker.mutex);
  while (worker.changed.wait(lock, dismissed, [&] { return !worker.batches.empty(); })) {
    std::span<const Unit> rest = worker.batches.front();
    lock.unlock();
    for (const Stopwatch batch; !rest.empty() && !interrupt.stop_requested();) {
      std::optional<Result> result = worker.bench->run(workload_, rest.front(), interrupt);
      if (!result) break;
      post(worker, *std::move(result), dismissed);
      rest = rest.subspan(1);
      if (batch.seconds() > longest_batch_seconds) break;
    }
    lock.lock();
    worker.report.handed_back.insert(worker.report.handed_back.end(), rest.begin(), rest.end());
    ++worker.report.ended_batches;
    worker.batches.pop_front();
    lock.unlock();
    wake_main_thread();
    lock.lock();
  }
}

void Crew::post(Worker& worker, Result result, const std::stop_token& dismissed) {
  result.run.rank = rank_;
  std::unique_lock lock(worker.mutex);
  worker.report_bytes += result.bytes();
  worker.report.results.push_back(std::move(result));
  if (worker.report_bytes < most_held_bytes) return;
  wake_main_thread();
  worker.changed.wait(lock, dismissed, [&] { return worker.report_bytes == 0; });
}

void Crew::wake_main_thread() {
  const std::scoped_lock lock(mutex_);
  has_news_ = true;
  woken_.notify_one();
}

}  // namespace mlpsweep
