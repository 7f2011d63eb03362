#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string_view>
#include <vector>

#include "mlpsweep/net/pass.hpp"

namespace mlpsweep {

// Results files hold these as codes: add to the end, and never reorder.
enum class Stop : std::int8_t {
  converged,
  epoch_limit,
  validation,
  gradient,
  damping_limit,
  diverged,
  failed
};
constexpr auto names(Stop) {
  return std::to_array<std::string_view>({"converged", "epoch_limit", "validation", "gradient",
                                          "damping_limit", "diverged", "failed"});
}

// Training was asked to stop. The unit has no result.
struct Interrupted : std::exception {};

inline void check_interrupt(const std::stop_token& token) {
  if (token.stop_requested()) throw Interrupted();
}

struct TrainerOptions {
  std::vector<LayerRates> rates;
  size_t batch = 0;  // 0 for all rows.
  bool shuffle = false;
  double momentum = 0;
  double decay = 0;
  std::uint64_t seed = 0;
};

// What a trainer works on. All of it outlives the trainer.
template <class T>
struct Training {
  Net<T>& net;
  Rows<T> rows;
  const TrainerOptions& options;
  const std::stop_token& interrupt;
};

struct EpochReport {
  PassTotals totals;
  std::optional<Stop> refusal{};  // The trainer can take no further step, and this was no epoch.
};

template <class T>
class Trainer {
 public:
  virtual ~Trainer() = default;
  virtual EpochReport run_epoch() = 0;
  // Each layer's largest change of net input in the last step.
  virtual void net_changes(std::span<double> changes) = 0;
};

// A rough size of the work, for ordering units and checking memory.
struct Cost {
  double operations = 0;  // Multiply-adds in an epoch.
  double values = 0;      // Numbers held beside the net and the data.
};

// All that the rest of the program knows of a trainer.
struct TrainerKind {
  std::string_view name;
  double default_rate = 0;  // 0 if it sets its own steps, and uses no rate, batch or shuffling.
  bool uses_momentum = false;
  bool normalises_steps = false;  // Coordinate by coordinate: no reduction, and muP's other column.
  bool needs_squared_error = false;
  Cost (*cost)(const Architecture& architecture, size_t rows, const TrainerOptions& options);
  std::unique_ptr<Trainer<float>> (*make_float)(const Training<float>&);
  std::unique_ptr<Trainer<double>> (*make_double)(const Training<double>&);

  bool uses_rate() const { return default_rate > 0; }
  std::unique_ptr<Trainer<float>> make(const Training<float>& on) const { return make_float(on); }
  std::unique_ptr<Trainer<double>> make(const Training<double>& on) const {
    return make_double(on);
  }
};

template <template <class> class Kind, class T>
std::unique_ptr<Trainer<T>> make_trainer(const Training<T>& training) {
  return std::make_unique<Kind<T>>(training);
}

std::span<const std::string_view> trainer_names();
const TrainerKind& find_trainer(std::string_view name);  // Throws InputError.

struct RateOptions {
  double rate = 0;
  double hidden_factor = 1;
  double width_ratio = 1;  // Width over muP's base width; 1 for the standard parametrization.
};

std::vector<LayerRates> layer_rates(const TrainerKind& kind, size_t hidden_layers,
                                    const RateOptions& options);

}  // namespace mlpsweep
