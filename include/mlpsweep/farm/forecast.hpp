#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "mlpsweep/sweep/workload.hpp"

namespace mlpsweep {

// Equal for units that share their prepared rows.
using RowsKey = std::tuple<std::uint64_t, std::int32_t, std::int32_t, std::int32_t>;

// What is known of a config's units before a round begins.
struct UnitCost {
  double size = 0;  // Estimated seconds, should a unit run to its epoch limit.
  double setup_seconds = 0;
  bool fixed_length = false;
  double seen_seconds = NAN;  // Their mean time in earlier launches.
  // Configs of one family share their prepared rows on each split and fold.
  std::uint64_t family = 0;
  // Whether each seed counts as having prepared rows of its own.
  bool by_seed = false;

  RowsKey rows_key_of(const Unit& unit) const {
    return {family, unit.split, unit.fold, by_seed ? unit.seed : 0};
  }
};

// `slowness` is this machine's measured time over the estimate.
std::vector<UnitCost> unit_costs(const Workload& workload,
                                 std::span<const double> seen_seconds = {}, double slowness = 1);

// Predicts how long units will take. For a config that has finished some, that is their mean time.
// For any other it is the config's estimate, scaled by how the measured times have compared with
// their estimates.
class Forecast {
 public:
  Forecast(std::vector<UnitCost> costs, std::span<const Unit> units);

  void record(const Unit& unit, double seconds);

  const UnitCost& cost(const Unit& unit) const { return costs_[static_cast<size_t>(unit.config)]; }
  double seconds(const Unit& unit) const;
  // Whether seconds() rests on a measurement or a fixed number of epochs, and not on a guess at
  // when training will stop.
  bool is_firm(const Unit& unit) const;

  size_t units_left() const { return units_left_; }
  size_t units_left(const Unit& unit) const {
    return tallies_[static_cast<size_t>(unit.config)].left;
  }
  double seconds_left() const;  // Summed over the units left.

 private:
  struct Tally {
    size_t left = 0;
    double count = 0;
    double mean = 0;
  };

  void observe(size_t config, double seconds);
  double ratio() const { return seen_size_ > 0 ? seen_seconds_ / seen_size_ : 1; }

  std::vector<UnitCost> costs_;
  std::vector<Tally> tallies_;
  size_t units_left_;
  double known_seconds_left_ = 0;
  double unknown_size_left_ = 0;
  double seen_seconds_ = 0;
  double seen_size_ = 0;
};

}  // namespace mlpsweep
