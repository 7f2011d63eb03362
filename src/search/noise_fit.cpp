#include "noise_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mlpsweep/select/summary.hpp"

namespace mlpsweep {
namespace {

constexpr size_t most_noise_cases = 4000;
constexpr size_t most_noise_cells = 200'000;  // A wider table's noise goes by its first columns.
constexpr size_t most_steps = 30;
constexpr size_t most_residuals = 999;
constexpr size_t cuts_in_a_column = 16;
constexpr size_t least_side = 20;
constexpr double step_share = 0.6;   // Short steps add up to a smoother scale than one long one.
constexpr double least_size = 0.02;  // Of the mean error, so that no region's scale falls to 0.

// The sampled cases in the order of one column, with missing cells first.
struct Ordering {
  std::int32_t slot;
  std::vector<std::pair<double, std::uint32_t>> values;
};

// Boosts the logarithm of the errors' size with single cuts, as long as a cut stands out from
// chance. Sizes are taken as exponential, whose likelihood needs only each side's mean.
class StepFinder {
 public:
  explicit StepFinder(std::vector<double> sizes) : sizes_(std::move(sizes)) {}

  void add_column(std::int32_t slot, auto&& value_of) {
    Ordering& ordering = orderings_.emplace_back(Ordering{slot});
    for (std::uint32_t i = 0; i < sizes_.size(); ++i) {
      const double value = value_of(i);
      ordering.values.emplace_back(std::isnan(value) ? -HUGE_VAL : value, i);
    }
    std::ranges::sort(ordering.values);
  }

  std::vector<NoiseStep> steps(std::int32_t output) {
    std::vector<Cut> cuts;
    std::vector<NoiseStep> steps;
    while (steps.size() < most_steps) {
      const Cut cut = best_cut();
      if (cut.ordering == nullptr) break;
      cuts.push_back(cut);
      steps.push_back({output, cut.ordering->slot, cut.ordering->values[cut.below - 1].first,
                       level(cut, step_share)});
    }
    // What short steps leave at a cut is too little to be found again, so it is taken here.
    for (size_t i = 0; i < cuts.size(); ++i) steps[i].factor *= level(cuts[i], 1);
    return steps;
  }

 private:
  struct Cut {
    const Ordering* ordering = nullptr;
    size_t below = 0;
    double gain = 0;
  };

  Cut best_cut() const {
    RunningMean all;
    for (const double size : sizes_) all.add(size);
    // Gains from chance alone grow with the sizes' spread and with the number of cuts tried.
    Cut best{.gain =
                 all.variance() / std::pow(all.mean(), 2) * (std::log(orderings_.size()) + 3.5)};
    for (const Ordering& ordering : orderings_) improve(ordering, all.mean(), best);
    return best;
  }

  // Moves the sizes above a cut a share of the way to those below, and returns their divisor.
  double level(const Cut& cut, double share) {
    const std::span values(cut.ordering->values);
    RunningMean below;
    RunningMean above;
    for (size_t place = 0; place < values.size(); ++place)
      (place < cut.below ? below : above).add(sizes_[values[place].second]);
    const double factor = std::pow(above.mean() / below.mean(), share);
    for (const auto& [value, i] : values.subspan(cut.below)) sizes_[i] /= factor;
    return factor;
  }

  void improve(const Ordering& ordering, double mean, Cut& best) const {
    const auto& values = ordering.values;
    const size_t stride = values.size() / cuts_in_a_column;
    double sum = 0;
    for (size_t below = 1, due = std::max(least_side, stride / 2);
         below + least_side <= values.size(); ++below) {
      sum += sizes_[values[below - 1].second];
      if (below < due || values[below - 1].first == values[below].first) continue;
      due = below + stride;
      const auto lower = static_cast<double>(below);
      const auto upper = static_cast<double>(values.size() - below);
      const double mean_below = sum / lower;
      const double mean_above = (mean * (lower + upper) - sum) / upper;
      const double gain =
          -lower * std::log(mean_below / mean) - upper * std::log(mean_above / mean);
      if (gain > best.gain) best = {&ordering, below, gain};
    }
  }

  std::vector<double> sizes_;
  std::vector<Ordering> orderings_;
};

class NoiseFit {
 public:
  NoiseFit(const Scoreboard& board, std::span<const double> outputs, size_t output)
      : board_(board), outputs_(outputs), output_(output) {}

  void add_steps(Noise& noise) const {
    const size_t stride = 1 + board_.rows().size() / most_noise_cases;
    std::vector<double> sizes;
    for (size_t i = 0; i < board_.rows().size(); i += stride)
      sizes.push_back(std::abs(residual(i)));
    const size_t most_columns = most_noise_cells / sizes.size();
    const double floor = least_size * std::accumulate(sizes.begin(), sizes.end(), 0.0) /
                         static_cast<double>(sizes.size());
    for (double& size : sizes) size += floor;

    StepFinder finder(std::move(sizes));
    finder.add_column(-1, [&](size_t i) { return prediction(i * stride); });
    for (size_t count = 0; const Column& column : board_.table().columns) {
      if (column.role != Role::input || count++ >= most_columns) continue;
      finder.add_column(static_cast<std::int32_t>(column.slot),
                        [&](size_t i) { return row(i * stride)[column.slot]; });
    }
    for (const NoiseStep& step : finder.steps(static_cast<std::int32_t>(output_)))
      noise.steps.push_back(step);
  }

  std::vector<double> scaled_residuals(const Noise& noise) const {
    std::vector<double> all;
    for (size_t i = 0; i < board_.rows().size(); ++i)
      all.push_back(residual(i) / noise.scale(output_, row(i), prediction(i)));
    std::ranges::sort(all);
    std::vector<double> kept(std::min(all.size(), most_residuals));
    for (size_t i = 0; i < kept.size(); ++i)
      kept[i] = quantile(all, static_cast<double>(i + 1) / static_cast<double>(kept.size() + 1));
    return kept;
  }

 private:
  std::span<const double> row(size_t i) const { return board_.table().row(board_.rows()[i]); }
  double prediction(size_t i) const { return outputs_[i * board_.truth().outputs() + output_]; }
  double residual(size_t i) const { return board_.truth().target(i, output_) - prediction(i); }

  const Scoreboard& board_;
  std::span<const double> outputs_;
  size_t output_;
};

}  // namespace

Noise fit_noise(const Scoreboard& board, std::span<const double> outputs) {
  Noise noise;
  for (size_t output = 0; output < board.truth().outputs(); ++output) {
    const NoiseFit fit(board, outputs, output);
    fit.add_steps(noise);
    noise.residuals.push_back(fit.scaled_residuals(noise));
  }
  return noise;
}

}  // namespace mlpsweep
