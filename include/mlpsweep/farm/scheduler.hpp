#pragma once

#include <cmath>
#include <cstdint>
#include <deque>
#include <optional>
#include <queue>
#include <span>
#include <vector>

#include "mlpsweep/farm/forecast.hpp"

namespace mlpsweep {

// A batch that takes longer than this was badly forecast, and its worker hands back the rest of it.
inline constexpr double longest_batch_seconds = 0.5;

struct Assignment {
  size_t worker = 0;
  std::vector<Unit> units;
};

// Decides who runs what. It has no clock and no MPI, so a simulation can drive it.
//
// Units that share their prepared rows form a group, and a worker stays with its group. Costly
// units go first, within a group and among groups. Batches are sized by time, and shrink as the
// work runs out.
class Scheduler {
 public:
  Scheduler(std::vector<Unit> units, std::vector<UnitCost> costs, size_t workers);

  // Batches for the workers that have room, of units that are expected to end in time.
  std::vector<Assignment> assign(double seconds_left = INFINITY);

  void record(const Unit& unit, double seconds);
  // A worker may hand back the rest of a batch that has proved slow.
  void end_batch(size_t worker, std::span<const Unit> handed_back = {});

  size_t open_batches() const { return open_batches_; }
  const Forecast& forecast() const { return forecast_; }

 private:
  struct Group {
    std::uint32_t next;
    std::uint32_t end;
  };
  struct Worker {
    std::optional<std::uint32_t> group;
    int batches = 0;
  };
  // A group in the queue. `size` is that of its next unit when it was queued, so an offer may be
  // stale.
  struct Offer {
    float size;
    std::uint32_t group;
    bool operator<(const Offer& other) const {
      return size != other.size ? size < other.size : group > other.group;
    }
  };

  std::vector<Unit> next_batch(Worker& worker, double seconds_left);
  std::optional<Unit> take(Worker& worker, double longest);
  std::optional<std::uint32_t> choose_group(const Worker& worker);
  std::optional<std::uint32_t> best_offer();
  Offer offer_of(std::uint32_t group) const;
  double seconds_per_worker() const;

  Forecast forecast_;
  std::vector<Unit> units_;
  std::vector<Group> groups_;
  std::priority_queue<Offer> offers_;
  std::deque<Unit> handed_back_;
  std::deque<Unit> doubtful_;  // They might outlast the time left, so they wait for all the others.
  std::vector<Worker> workers_;
  std::vector<size_t> idle_;
  std::vector<size_t> freed_;  // Those that have ended a batch since assign().
  size_t open_batches_ = 0;
};

}  // namespace mlpsweep
