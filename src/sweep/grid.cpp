// From lists of values to configs: all of their product, or a sample of it.
#include "mlpsweep/sweep/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/random/sobol.hpp>
#include <numeric>
#include <unordered_set>

#include "mlpsweep/base/text.hpp"

namespace mlpsweep {
namespace {

// Sampling ends after this many draws in a row that give no new config, since it then has nearly
// all of them.
constexpr size_t most_repeated_draws = 10'000;
// The walk ends after this many refused configs. Each costs an exception, and by then the user has
// enough faults to mend.
constexpr size_t most_refused_configs = 1'000;

// One setting's values.
struct Axis {
  size_t size = 0;
  std::function<void(Config&, size_t)> set;
};

template <class T, class Assign>
Axis axis_of(std::vector<T> values, Assign assign) {
  const size_t size = values.size();
  return {size, [values = std::move(values), assign](Config& config, size_t place) {
            assign(config, values[place]);
          }};
}

std::vector<Axis> read_axes(const Settings& settings, bool random_data, InputErrors& errors) {
  std::vector<Axis> axes;
  Config::settings([&]<class T>(const Setting& setting, T Config::*member) {
    // The paper's rate is per neuron, but a rate that is typed is meant as it stands.
    const bool as_paper =
        random_data && (setting.name != "rate-exponent" || !settings.contains("rate"));
    errors.attempt([&] {
      axes.push_back(
          setting.name == "hidden"
              ? axis_of(values_of<Widths>(setting, settings, as_paper),
                        [](Config& config, const Widths& widths) { config.set_widths(widths); })
              : axis_of(values_of<T>(setting, settings, as_paper),
                        [member](Config& config, const T& value) { config.*member = value; }));
    });
  });
  return axes;
}

double count_points(const std::vector<Axis>& axes) {
  double points = 1;
  for (const Axis& axis : axes) points *= static_cast<double>(axis.size);
  return points;
}

// Gathers the distinct configs at points of a grid, up to a number that is wanted.
class GridWalk {
 public:
  GridWalk(std::vector<Axis> axes, const Workload& workload, std::int32_t dataset, size_t wanted)
      : axes_(std::move(axes)),
        blank_{.dataset = dataset},
        source_(workload.source_of(blank_)),
        wanted_(wanted),
        point_(axes_.size()) {}

  void visit_all() {
    std::ranges::fill(point_, 0);
    while (wants_more()) {
      visit();
      size_t axis = 0;
      while (axis < axes_.size() && ++point_[axis] == axes_[axis].size) point_[axis++] = 0;
      if (axis == axes_.size()) return;
    }
  }

  // The first N points of Sobol's sequence are spread evenly for any N, so a larger sample includes
  // a smaller one.
  void visit_evenly() {
    const auto varies = [](const Axis& axis) { return axis.size > 1; };
    boost::random::sobol sequence(static_cast<size_t>(std::ranges::count_if(axes_, varies)));
    for (size_t repeats = 0; wants_more() && repeats < most_repeated_draws;) {
      for (size_t axis = 0; axis < axes_.size(); ++axis) {
        if (varies(axes_[axis]))  // A draw is a fraction in 64 bits.
          point_[axis] = static_cast<size_t>((__uint128_t{sequence()} * axes_[axis].size) >> 64);
      }
      repeats = visit() ? 0 : repeats + 1;
    }
  }

  std::vector<Config> finish() {
    errors_.throw_if_any();
    sort_distinct(configs_);
    return std::move(configs_);
  }

 private:
  bool wants_more() const { return configs_.size() < wanted_ && refused_ < most_refused_configs; }

  // Whether the point gave a new config.
  bool visit() {
    Config config = blank_;
    for (size_t axis = 0; axis < axes_.size(); ++axis) axes_[axis].set(config, point_[axis]);
    try {
      config = resolve(std::move(config), source_);
    } catch (const InputError& error) {
      errors_.add(error.what());
      ++refused_;
      return false;
    }
    const bool is_new = seen_.insert(config.id).second;
    if (is_new) configs_.push_back(std::move(config));
    return is_new;
  }

  std::vector<Axis> axes_;
  Config blank_;
  const Source& source_;
  size_t wanted_;
  std::vector<size_t> point_;
  std::vector<Config> configs_;
  std::unordered_set<std::int64_t> seen_;
  InputErrors errors_;
  size_t refused_ = 0;
};

double sample_size(const Settings& settings) {
  const double sample = values_of<std::int32_t>(sample_setting, settings).front();
  return sample == 0 ? INFINITY : sample;
}

}  // namespace

double grid_size(const Settings& settings, InputErrors& errors) {
  double size = count_points(read_axes(settings, false, errors));
  errors.attempt([&] { size = std::min(size, sample_size(settings)); });
  return size;
}

void check_grid_size(double configs) {
  if (configs <= most_configs) return;
  throw InputError(fmt::format(
      "the grid has {:.3g} configs; the limit is {}, to fit in memory. --sample N runs N of them",
      configs, with_commas(most_configs)));
}

std::vector<Config> make_grid(const Settings& settings, const Workload& workload,
                              std::int32_t dataset) {
  InputErrors errors;
  std::vector<Axis> axes = read_axes(
      settings, workload.sources[static_cast<size_t>(dataset)].dataset.is_random(), errors);
  errors.throw_if_any();
  const double points = count_points(axes);
  const double wanted = std::min(points, sample_size(settings));
  check_grid_size(wanted);
  GridWalk walk(std::move(axes), workload, dataset, static_cast<size_t>(wanted));
  if (wanted < points) walk.visit_evenly();
  // This also finds the few configs that a sample of nearly all of them has missed.
  if (points <= most_configs) walk.visit_all();
  return walk.finish();
}

// Configs are large, so their places are sorted and each is moved once.
void sort_distinct(std::vector<Config>& configs) {
  std::vector<size_t> order(configs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](size_t first, size_t second) {
    const Config& a = configs[first];
    const Config& b = configs[second];
    return a.dataset != b.dataset ? a.dataset < b.dataset : std::is_lt(compare_settings(a, b));
  });
  std::vector<Config> sorted;
  sorted.reserve(order.size());
  std::unordered_set<std::int64_t> seen(order.size());
  for (const size_t place : order) {
    if (seen.insert(configs[place].id).second) sorted.push_back(std::move(configs[place]));
  }
  configs = std::move(sorted);
}

}  // namespace mlpsweep
