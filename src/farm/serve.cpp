#include <map>

#include "crew.hpp"
#include "mlpsweep/base/packing.hpp"
#include "mlpsweep/farm/round.hpp"
#include "mlpsweep/kernels/cpu.hpp"

namespace mlpsweep {
namespace {

constexpr double eager_poll_seconds = 1e-4;
constexpr double idle_poll_seconds = 1e-3;
constexpr double busy_poll_seconds = 0.02;
// How long to poll eagerly after a report, since an answer is then likely.
constexpr double eager_for_seconds = 0.02;

// A rank other than 0.
class Server {
 public:
  Server(Cluster& cluster, const std::function<bool()>& should_stop)
      : cluster_(cluster), should_stop_(should_stop) {}

  void serve() {
    for (;;) {
      const std::optional<Message> message = cluster_.receive();
      if (!message) {
        std::this_thread::sleep_for(std::chrono::duration<double>(idle_seconds()));
      } else if (message->tag == Tag::source) {
        auto source = Unpacker(hear(cluster_, *message)).get<Source>();
        share_values(cluster_, source);
        sources_[source.dataset.digest] = source;
      } else if (message->tag == Tag::begin) {
        begin(hear(cluster_, *message));
      } else {
        return;
      }
    }
  }

 private:
  void begin(std::string bytes) {
    Unpacker parts(bytes);
    const auto orders = parts.get<Orders>();
    Workload workload{.configs = parts.get<std::vector<Config>>(), .keep = orders.keep};
    std::string().swap(bytes);
    for (const std::string& digest : orders.sources)
      workload.sources.push_back(sources_.at(digest));
    if (!orders.simd.empty()) use_simd_target(orders.simd);
    Crew crew(workload, cluster_, orders.threads, benches_);
    for (since_report_.restart(); take_orders(crew);) {
      if (should_stop_()) crew.interrupt();
      // Only one message is under way at a time. If rank 0 is slow, results then pile up with the
      // workers, who pause when they hold too much.
      if (!cluster_.is_sending()) report(crew);
      crew.wait(cluster_.is_sending()    ? eager_poll_seconds
                : crew.has_idle_worker() ? idle_seconds()
                                         : busy_poll_seconds);
    }
    since_report_.restart();
  }

  // False at the round's end.
  bool take_orders(Crew& crew) {
    while (const std::optional<Message> message = cluster_.receive()) {
      if (message->tag == Tag::end) return false;
      if (message->tag == Tag::interrupt) {
        crew.interrupt();
      } else {
        Unpacker batch(message->bytes);
        crew.assign({batch.get<size_t>(), batch.get<std::vector<Unit>>()});
      }
    }
    return true;
  }

  void report(Crew& crew) {
    const std::vector<Report> reports = crew.collect();
    if (reports.empty() && since_report_.seconds() < report_seconds) return;
    cluster_.send(0, Tag::reports, Packer().put(reports).take());
    since_report_.restart();
  }

  double idle_seconds() const {
    return since_report_.seconds() < eager_for_seconds ? eager_poll_seconds : idle_poll_seconds;
  }

  Cluster& cluster_;
  const std::function<bool()>& should_stop_;
  std::map<std::string, Source> sources_;  // By digest.
  std::vector<Workbench> benches_;
  Stopwatch since_report_;
};

}  // namespace

void serve_rounds(Cluster& cluster, const std::function<bool()>& should_stop) {
  Server(cluster, should_stop).serve();
}

}  // namespace mlpsweep
