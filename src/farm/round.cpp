#include "mlpsweep/farm/round.hpp"

#include <algorithm>

#include "crew.hpp"
#include "mlpsweep/base/packing.hpp"

namespace mlpsweep {
namespace {

constexpr double shortest_poll_seconds = 1e-4;
constexpr double longest_poll_seconds = 1e-3;
// A lone process is woken by its workers, and otherwise only looks at the clock and for a stop.
constexpr double lone_wait_seconds = 0.02;
constexpr double longest_listening_seconds = 0.02;

constexpr double longest_silence_seconds = 24 * report_seconds;
constexpr double stopping_seconds = 5;  // For the other ranks to answer an interruption.

}  // namespace

void Farm::share(Source& source) {
  if (cluster_.placement().ranks == 1 || !shared_.insert(source.dataset.digest).second) return;
  announce(cluster_, Tag::source, Packer().put(source).take());
  share_values(cluster_, source);
}

Round::Round(Farm& farm, const Workload& workload, Scheduler& scheduler, RoundOptions options)
    : cluster_(farm.cluster_),
      scheduler_(scheduler),
      options_(std::move(options)),
      crew_(std::make_unique<Crew>(workload, cluster_, options_.threads, farm.benches_)),
      last_heard_(static_cast<size_t>(cluster_.placement().ranks - 1)) {
  if (last_heard_.empty()) return;
  Orders orders{options_.threads, options_.simd, workload.keep};
  for (Source source : workload.sources) {
    farm.share(source);
    orders.sources.push_back(source.dataset.digest);
  }
  announce(cluster_, Tag::begin, Packer().put(orders).put(workload.configs).take());
}

Round::~Round() {  // NOLINT(bugprone-exception-escape)
  options_.deliver = [](const Result&) {};
  if (!is_over()) interrupt();
  while (!last_heard_.empty() && !is_over() && serve()) wait();
  announce(cluster_, Tag::end);
}

bool Round::serve(double seconds_left) {
  if (seconds_left <= 0) interrupt();
  take(crew_->collect());
  listen();
  notice_silence();
  if (interrupted_) return !is_over();
  for (Assignment& assignment : scheduler_.assign(seconds_left)) {
    if (const auto rank = static_cast<int>(assignment.worker / options_.threads); rank > 0) {
      cluster_.send(rank, Tag::batch, Packer().put(assignment.worker).put(assignment.units).take());
    } else {
      crew_->assign(std::move(assignment));
    }
  }
  cluster_.is_sending();  // Only to move the sends along.
  return !is_over();
}

// A short round is polled more often, so that its end is seen in a small share of its length.
void Round::wait() {
  if (heard_) return;
  crew_->wait(last_heard_.empty()
                  ? lone_wait_seconds
                  : std::clamp(listened_ / 100, shortest_poll_seconds, longest_poll_seconds));
}

void Round::interrupt() {
  if (std::exchange(interrupted_, true)) return;
  last_news_ = listened_;
  crew_->interrupt();
  announce(cluster_, Tag::interrupt);
}

void Round::listen() {
  listened_ += std::min(since_served_.seconds(), 1.0);
  since_served_.restart();
  heard_ = false;
  while (since_served_.seconds() < longest_listening_seconds) {
    std::optional<Message> message = cluster_.receive();
    if (!message) break;
    last_heard_[static_cast<size_t>(message->sender - 1)] = listened_;
    auto reports = Unpacker(message->bytes).get<std::vector<Report>>();
    message.reset();
    take(std::move(reports));
    heard_ = true;
  }
}

// The scheduler is told first, so that its counts are still right if a delivery throws.
void Round::take(std::vector<Report> reports) {
  for (Report& report : reports) {
    last_news_ = listened_;
    if (report.interrupted) interrupt();
    for (const Result& result : report.results)
      scheduler_.record(result.run.unit(), result.run.seconds);
    for (int i = 0; i < report.ended_batches; ++i)
      scheduler_.end_batch(report.worker, std::exchange(report.handed_back, {}));
  }
  for (Report& report : reports) {
    for (Result& result : report.results) options_.deliver(std::move(result));
  }
}

void Round::notice_silence() {
  if (last_heard_.empty()) return;
  if (listened_ > next_roll_call_) {
    next_roll_call_ = listened_ + report_seconds;
    if (listened_ - std::ranges::min(last_heard_) > longest_silence_seconds) interrupt();
  }
  if (interrupted_ && listened_ - last_news_ > stopping_seconds) cluster_.abandon();
  if (cluster_.is_abandoned()) interrupt();
}

bool Round::is_over() {
  return scheduler_.open_batches() == 0 || (cluster_.is_abandoned() && crew_->is_drained());
}

}  // namespace mlpsweep
