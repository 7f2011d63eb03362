// Whole runs against a plain, slow transcription of Shibata and Ikeda's equations.
#include <doctest/doctest.h>

#include "mlpsweep/sweep/workbench.hpp"
#include "support/gap.hpp"
#include "support/simd.hpp"
#include "typed.hpp"

namespace mlpsweep::test {
namespace {

using Values = std::vector<double>;

Result run_first_unit(const std::string& settings) {
  const Sweep sweep = sweep_of(settings);
  Result result = Workbench().run(sweep.workload, list_units(sweep).front(), {}).value_or(Result{});
  REQUIRE_MESSAGE(result.run.stop != Stop::failed, result.failure);
  return result;
}

const Values& detail(const Result& result, std::string_view path) {
  const auto found = std::ranges::find(result.details, path, &Array::path);
  REQUIRE(found != result.details.end());
  return found->values;
}

struct PaperLayer {
  Values w;  // outputs x inputs
  Values b;

  Values outputs(std::span<const double> x) const {
    Values result = b;
    for (size_t j = 0; j < b.size(); ++j) {
      for (size_t i = 0; i < x.size(); ++i) result[j] += w[j * x.size() + i] * x[i];
      result[j] = 1 / (1 + std::exp(-result[j]));
    }
    return result;
  }

  // Eq. (1). Returns the largest change of a net input, Eq. (2).
  double learn(double rate, const Values& deltas, std::span<const double> x) {
    double largest = 0;
    for (size_t j = 0; j < b.size(); ++j) {
      double change = rate * deltas[j];
      b[j] += change;
      for (size_t i = 0; i < x.size(); ++i) {
        w[j * x.size() + i] += rate * deltas[j] * x[i];
        change += rate * deltas[j] * x[i] * x[i];
      }
      largest = std::max(largest, std::abs(change));
    }
    return largest;
  }
};

class PaperNet {
 public:
  static constexpr size_t patterns = 20;

  explicit PaperNet(const Result& start)
      : hidden{detail(start, "initial/w0"), detail(start, "initial/b0")},
        output{detail(start, "initial/w1"), detail(start, "initial/b1")},
        x_(detail(start, "x")),
        t_(detail(start, "t")) {}

  // Returns the number of epochs.
  int train(double rate, int most_epochs) {
    for (int epoch = 1;; ++epoch) {
      last = {.train_loss = 0, .max_hidden_delta = 0, .max_output_delta = 0};
      for (size_t p = 0; p < patterns; ++p) present(rate, row(x_, p), row(t_, p));
      if (epoch == most_epochs || has_succeeded()) return epoch;
    }
  }

  PaperLayer hidden;
  PaperLayer output;
  CurvePoint last;

 private:
  static std::span<const double> row(const Values& all, size_t pattern) {
    return std::span(all).subspan(pattern * all.size() / patterns, all.size() / patterns);
  }

  void present(double rate, std::span<const double> x, std::span<const double> t) {
    const Values h = hidden.outputs(x);
    const Values y = output.outputs(h);
    Values output_deltas(y.size());
    Values hidden_deltas(h.size());
    for (size_t k = 0; k < y.size(); ++k) {
      output_deltas[k] = (t[k] - y[k]) * y[k] * (1 - y[k]);
      last.train_loss += (t[k] - y[k]) * (t[k] - y[k]) / 2 / patterns;
      last.max_output_delta = std::max(last.max_output_delta, std::abs(output_deltas[k]));
    }
    for (size_t j = 0; j < h.size(); ++j) {  // Eq. (3).
      for (size_t k = 0; k < y.size(); ++k) {
        hidden_deltas[j] += h[j] * (1 - h[j]) * output.w[k * h.size() + j] * output_deltas[k];
      }
      last.max_hidden_delta = std::max(last.max_hidden_delta, std::abs(hidden_deltas[j]));
    }
    last.output_net_change = output.learn(rate, output_deltas, h);
    last.hidden_net_change = hidden.learn(rate, hidden_deltas, x);
  }

  bool has_succeeded() const {
    for (size_t p = 0; p < patterns; ++p) {
      if (gap(output.outputs(hidden.outputs(row(x_, p))), row(t_, p)) >= 0.01) return false;
    }
    return true;
  }

  Values x_;
  Values t_;
};

Values measures(const CurvePoint& point) {
  return {point.train_loss, point.max_hidden_delta, point.max_output_delta, point.hidden_net_change,
          point.output_net_change};
}

void check_against_paper(const std::string& cell, double rate, int most_epochs, Stop stop) {
  const std::string settings = cell + "; trace=full; rate=" + std::to_string(rate) +
                               "; epochs=" + std::to_string(most_epochs);
  PaperNet paper(run_first_unit(settings + "; reduce=false; epochs=0"));
  const int epochs = paper.train(rate, most_epochs);
  on_every_target([&] {
    for (const std::string reduce : {"; reduce=true", "; reduce=false"}) {
      CAPTURE(reduce);
      const Result result = run_first_unit(settings + reduce);
      CHECK(result.run.stop == stop);
      CHECK(result.run.epochs == epochs);
      CHECK(gap(detail(result, "final/w0"), paper.hidden.w) < 1e-9);
      CHECK(gap(detail(result, "final/b0"), paper.hidden.b) < 1e-9);
      CHECK(gap(detail(result, "final/w1"), paper.output.w) < 1e-9);
      CHECK(gap(detail(result, "final/b1"), paper.output.b) < 1e-9);
      CHECK(gap(measures(result.curve.back()), measures(paper.last)) < 1e-9);
    }
  });
}

TEST_CASE("a run to convergence follows the paper's equations") {
  check_against_paper("data=random:1000x10; hidden=80", 0.4, 3000, Stop::converged);
}

TEST_CASE("so does one with odd sizes and copied neurons") {
  check_against_paper("data=random:101x3; hidden=99; copies=3", 0.2, 3000, Stop::converged);
}

TEST_CASE("so does an output layer that is larger than the cache") {
  check_against_paper("data=random:50x451; hidden=320", 0.05, 3, Stop::epoch_limit);
}

TEST_CASE("random patterns lie in the paper's ranges, and fill them") {
  const Result start = run_first_unit("data=random:500x500; hidden=2; epochs=0; trace=full");
  const auto [least_x, most_x] = std::ranges::minmax(detail(start, "x"));
  const auto [least_t, most_t] = std::ranges::minmax(detail(start, "t"));
  CHECK(gap(Values{least_x, most_x, least_t, most_t}, Values{0.001, 0.999, 0.101, 0.899}) < 0.001);
}

TEST_CASE("a unit's bits do not depend on what its worker ran before") {
  const std::string settings = "data=random:300x4; seeds=2; epochs=20; rate=0.1; trace=full;";
  const Result alone = run_first_unit(settings + "hidden=40");
  const Sweep sweep = sweep_of(settings + "hidden=40, 7, 130");
  std::vector<Unit> units = list_units(sweep);
  std::ranges::stable_sort(units, std::greater{},
                           [](const Unit& unit) { return std::pair(unit.seed, unit.config); });
  Workbench workbench;
  Values weights;
  for (const Unit& unit : units) {
    const Result result = workbench.run(sweep.workload, unit, {}).value_or(Result{});
    if (result.run.id == alone.run.id) weights = detail(result, "final/w0");
  }
  CHECK(gap(weights, detail(alone, "final/w0")) == 0);
}

}  // namespace
}  // namespace mlpsweep::test
