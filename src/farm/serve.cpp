#include "crew.hpp"
#include "mlpsweep/base/packing.hpp"
#include "mlpsweep/farm/round.hpp"
#include "mlpsweep/farm/signals.hpp"
#include "mlpsweep/kernels/cpu.hpp"

namespace mlpsweep {
namespace {

constexpr double eager_poll_seconds = 2e-4;
constexpr double idle_poll_seconds = 1e-3;
constexpr double busy_poll_seconds = 0.02;
constexpr double eager_for_seconds = 0.02;  // After a report, while its answer is due.

void serve_round(Cluster& cluster) {
  Job job;
  Orders orders;
  share_job(cluster, job, orders);
  if (!orders.simd.empty()) use_simd_target(orders.simd);
  Crew crew(job, cluster.rank(), orders.threads);
  for (Stopwatch since_report;;) {
    while (const std::optional<Message> message = cluster.receive()) {
      if (message->tag == Tag::end) return;
      if (message->tag == Tag::interrupt) {
        crew.interrupt();
      } else {
        Unpacker batch(message->bytes);
        crew.assign({batch.get<size_t>(), batch.get<std::vector<Unit>>()});
      }
    }
    if (stop_was_signalled()) crew.interrupt();
    // One message at a time, so that results wait with the workers, who then wait too.
    if (!cluster.is_sending()) {
      if (const std::vector<Report> reports = crew.collect(); !reports.empty()) {
        cluster.send(0, Tag::reports, Packer().put(reports).take());
        since_report.restart();
      }
    }
    const bool is_idle = crew.has_idle_worker();
    const bool is_eager =
        cluster.is_sending() || (is_idle && since_report.seconds() < eager_for_seconds);
    crew.wait(is_eager ? eager_poll_seconds : is_idle ? idle_poll_seconds : busy_poll_seconds);
  }
}

}  // namespace

void serve_rounds(Cluster& cluster) {
  for (;;) {
    const std::optional<Message> message = cluster.receive();
    if (!message) {
      std::this_thread::sleep_for(std::chrono::duration<double>(idle_poll_seconds));
    } else if (message->tag == Tag::begin) {
      serve_round(cluster);
    } else {
      return;
    }
  }
}

}  // namespace mlpsweep
