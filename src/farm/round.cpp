#include "mlpsweep/farm/round.hpp"

#include "crew.hpp"
#include "mlpsweep/base/packing.hpp"
#include "mlpsweep/farm/signals.hpp"

namespace mlpsweep {
namespace {

constexpr double poll_seconds = 1e-3;
constexpr double lone_poll_seconds =
    0.02;  // With no other ranks, only the clock and signals matter.
constexpr double longest_listening_seconds = 0.02;

}  // namespace

Round::Round(Cluster& cluster, Job& job, Scheduler& scheduler, RoundOptions options)
    : cluster_(cluster), scheduler_(scheduler), options_(std::move(options)) {
  if (cluster.size() > 1) {
    tell_others(Tag::begin);
    Orders orders{options_.threads, options_.simd};
    share_job(cluster, job, orders);
  }
  try {
    crew_ = std::make_unique<Crew>(job, 0, options_.threads);
  } catch (...) {
    tell_others(Tag::end);
    throw;
  }
}

Round::~Round() {  // NOLINT(bugprone-exception-escape)
  options_.deliver = [](const Result&) {};
  if (scheduler_.open_batches() > 0) interrupt();
  while (scheduler_.open_batches() > 0 && serve()) wait();
  tell_others(Tag::end);
}

bool Round::serve() {
  const double seconds_left = options_.seconds_left();
  if (stop_was_signalled() || seconds_left <= 0) interrupt();
  take(crew_->collect());
  heard_ = false;
  for (const Stopwatch listening; listening.seconds() < longest_listening_seconds;) {
    std::optional<Message> message = cluster_.receive();
    if (!message) break;
    auto reports = Unpacker(message->bytes).get<std::vector<Report>>();
    message.reset();
    take(std::move(reports));
    heard_ = true;
  }
  for (Assignment& assignment :
       interrupted_ ? std::vector<Assignment>{} : scheduler_.assign(seconds_left)) {
    if (const auto rank = static_cast<int>(assignment.worker / options_.threads); rank > 0) {
      cluster_.send(rank, Tag::batch, Packer().put(assignment.worker).put(assignment.units).take());
    } else {
      crew_->assign(std::move(assignment));
    }
  }
  cluster_.is_sending();
  return scheduler_.open_batches() > 0;
}

void Round::wait() {
  if (!heard_) crew_->wait(cluster_.size() > 1 ? poll_seconds : lone_poll_seconds);
}

// The books come first, so that they still balance if a delivery throws.
void Round::take(std::vector<Report> reports) {
  for (Report& report : reports) {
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

void Round::interrupt() {
  if (std::exchange(interrupted_, true)) return;
  crew_->interrupt();
  tell_others(Tag::interrupt);
}

void Round::tell_others(Tag tag) {
  for (int rank = 1; rank < cluster_.size(); ++rank) cluster_.send(rank, tag);
}

}  // namespace mlpsweep
