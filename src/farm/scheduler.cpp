#include "mlpsweep/farm/scheduler.hpp"

#include <algorithm>
#include <utility>

namespace mlpsweep {
namespace {

constexpr double batch_seconds = 0.1;
constexpr size_t most_batch_units = 4096;
// No batch takes more than this share of the time that is left for each worker. A single unit that
// takes more is urgent, and may draw a worker away from its group.
constexpr double tail_share = 0.125;

template <class Queue>
Unit pop(Queue& queue) {
  const Unit unit = queue.front();
  queue.pop_front();
  return unit;
}

}  // namespace

Scheduler::Scheduler(std::vector<Unit> units, std::vector<UnitCost> costs, size_t workers)
    : forecast_(std::move(costs), units), units_(std::move(units)), workers_(workers) {
  const auto group_of = [&](const Unit& unit) { return forecast_.cost(unit).rows_key_of(unit); };
  std::ranges::stable_sort(units_, {}, [&](const Unit& unit) {
    return std::pair{group_of(unit), -forecast_.cost(unit).size};
  });
  for (std::uint32_t i = 0; i < units_.size(); ++i) {
    if (i == 0 || group_of(units_[i]) != group_of(units_[i - 1])) {
      groups_.push_back({i, i});
      offers_.push(offer_of(static_cast<std::uint32_t>(groups_.size() - 1)));
    }
    ++groups_.back().end;
  }
  for (size_t worker = workers; worker-- > 0;) idle_.push_back(worker);
}

std::vector<Assignment> Scheduler::assign(double seconds_left) {
  std::vector<Assignment> assignments;
  const auto give = [&](size_t worker) {
    std::vector<Unit> units = next_batch(workers_[worker], seconds_left);
    if (units.empty()) return false;
    ++workers_[worker].batches;
    ++open_batches_;
    assignments.push_back({worker, std::move(units)});
    return true;
  };
  for (; !idle_.empty() && give(idle_.back()); idle_.pop_back()) freed_.push_back(idle_.back());
  // A second batch hides the time that messages take.
  for (const size_t worker : std::exchange(freed_, {})) {
    if (workers_[worker].batches == 1) give(worker);
  }
  return assignments;
}

void Scheduler::record(const Unit& unit, double seconds) { forecast_.record(unit, seconds); }

void Scheduler::end_batch(size_t worker, std::span<const Unit> handed_back) {
  handed_back_.insert(handed_back_.end(), handed_back.begin(), handed_back.end());
  --open_batches_;
  (--workers_[worker].batches == 0 ? idle_ : freed_).push_back(worker);
}

std::vector<Unit> Scheduler::next_batch(Worker& worker, double seconds_left) {
  const bool is_idle = worker.batches == 0;
  std::vector<Unit> batch;
  double room = std::min(batch_seconds, tail_share * seconds_per_worker());
  while (batch.size() < most_batch_units) {
    // A long unit goes only to a worker that can start it at once.
    const std::optional<Unit> unit = take(worker, is_idle && batch.empty() ? INFINITY : room);
    if (!unit) break;
    const double seconds = forecast_.seconds(*unit);
    if (seconds <= seconds_left) {
      batch.push_back(*unit);
      room -= seconds;
    } else if (!forecast_.is_firm(*unit)) {
      doubtful_.push_back(*unit);
    }
  }
  while (is_idle && batch.empty() && !doubtful_.empty()) {
    const Unit unit = pop(doubtful_);
    if (!forecast_.is_firm(unit) || forecast_.seconds(unit) <= seconds_left) batch.push_back(unit);
  }
  return batch;
}

std::optional<Unit> Scheduler::take(Worker& worker, double longest) {
  if (!handed_back_.empty()) {
    return forecast_.seconds(handed_back_.front()) <= longest ? std::optional(pop(handed_back_))
                                                              : std::nullopt;
  }
  const std::optional<std::uint32_t> group = choose_group(worker);
  if (!group || forecast_.seconds(units_[groups_[*group].next]) > longest) return std::nullopt;
  worker.group = group;
  return units_[groups_[*group].next++];
}

std::optional<std::uint32_t> Scheduler::choose_group(const Worker& worker) {
  const std::optional<std::uint32_t> best = best_offer();
  if (!worker.group || groups_[*worker.group].next == groups_[*worker.group].end) return best;
  const Unit& own = units_[groups_[*worker.group].next];
  const Unit& rival = units_[groups_[*best].next];
  const UnitCost& cost = forecast_.cost(rival);
  const bool is_urgent = cost.size > 2 * forecast_.cost(own).size &&
                         forecast_.seconds(rival) >
                             std::max(4 * cost.setup_seconds, tail_share * seconds_per_worker());
  return is_urgent ? best : worker.group;
}

std::optional<std::uint32_t> Scheduler::best_offer() {
  while (!offers_.empty()) {
    const Offer top = offers_.top();
    const bool has_units = groups_[top.group].next < groups_[top.group].end;
    if (has_units && offer_of(top.group).size == top.size) return top.group;
    offers_.pop();
    if (has_units) offers_.push(offer_of(top.group));
  }
  return std::nullopt;
}

// A group that a worker has begun ranks just below its equals, so that workers spread over the
// groups.
Scheduler::Offer Scheduler::offer_of(std::uint32_t group) const {
  const std::uint32_t next = groups_[group].next;
  const bool is_begun = next != (group == 0 ? 0 : groups_[group - 1].end);
  return {static_cast<float>(forecast_.cost(units_[next]).size * (is_begun ? 0.99 : 1)), group};
}

double Scheduler::seconds_per_worker() const {
  return forecast_.seconds_left() / static_cast<double>(workers_.size());
}

}  // namespace mlpsweep
