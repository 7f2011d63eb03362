#pragma once

#include <array>
#include <cmath>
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
  failed,
  stalled
};
constexpr auto names(Stop) {
  return std::to_array<std::string_view>({"converged", "epoch_limit", "validation", "gradient",
                                          "damping_limit", "diverged", "failed", "stalled"});
}

// Training was asked to stop. The unit has no result.
struct Interrupted : std::exception {};

inline void check_interrupt(const std::stop_token& token) {
  if (token.stop_requested()) throw Interrupted();
}

enum class Schedule { constant, cosine };
constexpr auto names(Schedule) { return std::to_array<std::string_view>({"constant", "cosine"}); }

struct TrainerOptions {
  std::vector<LayerRates> rates;
  size_t batch = 0;  // 0 for all rows.
  bool shuffle = false;
  double momentum = 0;
  double beta2 = adam_beta2;
  double decay = 0;
  Schedule schedule = Schedule::constant;
  int epochs = 0;  // The schedule's length.
  double dropout = 0;
  double gate_pull = 0;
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

// An epoch's last step, for traces. What it points to must last until the trainer reports another
// epoch.
template <class T>
struct Step {
  // What was added to the parameters. Null if nothing was, or if Pass::descend() added it.
  const T* change = nullptr;
  // The pass that holds the step's last rows. A full-batch trainer need not give it.
  Pass<T>* batch = nullptr;
  // If Pass::descend() took the step, the largest output delta that it returned.
  double output_delta = 0;
};

template <class T>
struct EpochReport {
  PassTotals totals;
  // Set if the trainer could take no step. Training then ends, and this does not count as an epoch.
  std::optional<Stop> refusal{};
  Step<T> step{};
  double effective_weights = NAN;  // If the trainer estimates how many weights the data determine.
};

template <class T>
class Trainer {
 public:
  virtual ~Trainer() = default;
  virtual EpochReport<T> run_epoch() = 0;
};

// A rough size of the work, for ordering units and checking memory.
struct Cost {
  double operations = 0;  // Multiply-adds in an epoch.
  double values = 0;      // Numbers held beside the net and the data.
};

// Which settings a trainer reads. A config's others are blanked, and so share one identity.
struct Takes {
  bool momentum = false;
  bool beta2 = false;
  bool decay = true;
  bool hidden_layers = true;  // If not, the net is linear whatever `hidden` and `layers` say.
  bool epochs = true;         // If not, it runs one epoch, and the initial weights do not matter.
  bool patience = true;
};

// For classes, `output = auto` is softmax only where that is preferred.
enum class Softmax { preferred, allowed, refused };

// All that the rest of the program knows of a trainer.
struct TrainerKind {
  std::string_view name;
  // 0 if the trainer chooses its own step sizes. It then takes no rate, batch, schedule, dropout,
  // gate or embedding.
  double default_rate = 0;
  Takes takes{};
  Softmax softmax = Softmax::preferred;
  // Whether it scales each weight's step by the size of that weight's own gradients, as Adam does.
  // muP then needs other factors on the rates.
  bool normalises_steps = false;
  // Whether, without decay, it finds the same net however the inputs' axes are rotated. Only then
  // may it train in the span of the rows (see RowSpan).
  bool stays_in_span = false;
  Cost (*cost)(const Architecture& architecture, size_t rows, const TrainerOptions& options);
  // If set, it is called before anything runs, and throws an InputError for a net that it refuses.
  void (*check)(const Architecture& architecture, size_t rows,
                const TrainerOptions& options) = nullptr;
  std::unique_ptr<Trainer<float>> (*make_float)(const Training<float>&);
  std::unique_ptr<Trainer<double>> (*make_double)(const Training<double>&);

  bool uses_rate() const { return default_rate > 0; }
  std::unique_ptr<Trainer<float>> make(const Training<float>& training) const {
    return make_float(training);
  }
  std::unique_ptr<Trainer<double>> make(const Training<double>& training) const {
    return make_double(training);
  }
};

template <template <class> class Kind, class T>
std::unique_ptr<Trainer<T>> make_trainer(const Training<T>& training) {
  return std::make_unique<Kind<T>>(training);
}

std::span<const std::string_view> trainer_names();
const TrainerKind& find_trainer(std::string_view name);  // Throws InputError.

}  // namespace mlpsweep
