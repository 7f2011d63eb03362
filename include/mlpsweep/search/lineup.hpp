#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "mlpsweep/select/criterion.hpp"
#include "mlpsweep/sweep/grid.hpp"

namespace mlpsweep {

enum class Effort { quick, normal, high };
constexpr auto names(Effort) {
  return std::to_array<std::string_view>({"quick", "normal", "high"});
}

Effort parse_effort(std::string_view text);  // Throws InputError.

struct TuneOptions {
  Effort effort = Effort::normal;
  bool plain = false;
};

// The configs that a search starts from, and how far it may go. All have the same folds.
struct Lineup {
  std::vector<Config> nets;    // The first is the likeliest to win.
  std::vector<Config> linear;  // They differ in decay, and in how many columns they keep.
  Config rule;                 // Shibata and Ikeda's net.
  std::vector<Config> smooth;  // Ever wider nets for a function with hardly any noise.

  Metric metric = Metric::automatic;
  bool nets_grow = false;        // Whether a net on the edge of the grid brings in its neighbour.
  bool linear_competes = true;   // If not, it is only a yardstick.
  size_t leaders = 1;            // How many of the best nets go on from the first folds.
  size_t pool = 1;               // How many of the best finalists the model may be a mean of.
  std::int32_t final_seeds = 1;  // The model's configs run with at least this many.
  bool compares_seeds = false;   // Whether the best net runs again, to show what a seed does.
  double growth_seconds = 0;     // The most that all neighbours together may be estimated to take.
};

// A checked request to tune. The sweep has the table and the launch's options, and its configs are
// the lineup's, so that a runner can tell whether they fit in memory.
struct Tuning {
  Sweep sweep;
  Lineup lineup;
};

// Reads the table, and lays the user's settings over a lineup that suits it. Throws InputError.
Tuning plan_tuning(const Design& design, const TuneOptions& options,
                   const Loader& load = load_afresh);

// The same for one given config, to make a model of it.
Tuning plan_fit(const Config& config, const Source& source);

}  // namespace mlpsweep
