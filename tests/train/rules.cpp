// The rules around the trainers: when to stop, what to keep, and at which rates to go.
#include <doctest/doctest.h>

#include "../../src/train/damping.hpp"
#include "../../src/train/dropout.hpp"
#include "../../src/train/presenter.hpp"
#include "mlpsweep/train/rates.hpp"
#include "mlpsweep/train/train.hpp"
#include "support/gap.hpp"
#include "support/matrices.hpp"

namespace mlpsweep::test {
namespace {

using doctest::Approx;

// Sets the only bias of a net whose inputs are zero, and so its output, to each value in turn.
class Scripted final : public Trainer<double> {
 public:
  static inline Values script;

  explicit Scripted(const Training<double>& training) : net_(training.net) {}

  EpochReport<double> run_epoch() override {
    if (epoch_ == script.size()) return {.refusal = Stop::gradient};
    const double before =
        std::exchange(net_.parameters[net_.layers[0].biases_at], script[epoch_++]);
    return {{.loss = before * before}};
  }

 private:
  Net<double>& net_;
  size_t epoch_ = 0;
};

struct Outcome : TrainingSummary<double> {
  double output = 0;
};

// The training targets are 1, 1 and 1.25. The validation target is 10; or else that is the first
// half's, and 20 the second's.
Outcome follow(Values script, const StopOptions& stop, Trace trace = Trace::none,
               const std::stop_token& interrupt = {}, bool halves = false) {
  Scripted::script = std::move(script);
  TrainerKind kind{};
  kind.make_double = [](const Training<double>& on) -> std::unique_ptr<Trainer<double>> {
    return std::make_unique<Scripted>(on);
  };
  const Matrix<double> x(5, 1);
  Matrix<double> t(5, 1);
  for (size_t row = 0; const double target : {1.0, 1.0, 1.25, 10.0, 20.0}) t[row++][0] = target;
  const Rows<double> rows{x.view(), t.view()};
  Net<double> net({.inputs = 1, .outputs = 1});
  Evaluator<double> evaluator(net, 4, interrupt);
  Monitoring<double> monitoring{evaluator, rows.slice(3, halves ? 0 : 1), stop, trace};
  if (halves) monitoring.halves = {rows.slice(3, 1), rows.slice(4, 1)};
  return {train<double>(kind, {net, rows.slice(0, 3), {}, interrupt}, monitoring),
          net.parameters[net.layers[0].biases_at]};
}

TEST_CASE("a run converges when every row is within the tolerance, and not when only some are") {
  const Outcome run = follow({1, 1.25, 1.125, 1.125}, {.epochs = 9, .tolerance = 0.2});
  CHECK(run.stop == Stop::converged);
  CHECK(run.epochs == 3);
  CHECK(follow({1.125}, {.epochs = 1, .tolerance = 0.125}).stop == Stop::epoch_limit);
}

TEST_CASE("a NaN never converges, and ends the run as diverged") {
  for (const double wild : {std::nan(""), HUGE_VAL}) {
    const Outcome run = follow({wild, wild, 1}, {.epochs = 9, .tolerance = 1e300});
    CHECK(run.stop == Stop::diverged);
    CHECK(run.epochs == 2);
  }
}

TEST_CASE(
    "patience counts rises since the best loss; a tie is not one, and a new best clears them") {
  const Outcome run = follow({5, 4, 3, 8, 7, 8, 8, 1, 2, 10}, {.epochs = 99, .patience = 3});
  CHECK(run.stop == Stop::validation);
  CHECK(run.epochs == 9);
  CHECK(run.best_epoch == 4);
  CHECK(run.output == 8);
}

TEST_CASE("the best weights come back whatever ended training") {
  const std::pair<Outcome, Stop> endings[] = {
      {follow({9, 3, 4}, {.epochs = 3, .patience = 5}), Stop::epoch_limit},
      {follow({9, 3}, {.epochs = 9, .patience = 5}), Stop::gradient},
      {follow({9, NAN, NAN}, {.epochs = 9, .patience = 5}), Stop::diverged},
      {follow({9, 1}, {.epochs = 9, .patience = 5, .tolerance = 0.5}), Stop::converged}};
  for (const auto& [run, stop] : endings) {
    CHECK(run.stop == stop);
    CHECK(run.output == 9);
  }
}

TEST_CASE("the initial weights can be the best, and without patience the last are kept") {
  const Outcome worse = follow({-1, -2}, {.epochs = 9, .patience = 2});
  CHECK(worse.best_epoch == 0);
  CHECK(worse.output == 0);
  const Outcome last = follow({9, -2}, {.epochs = 9});
  CHECK(last.epochs == 2);  // A trainer's refusal is not an epoch.
  CHECK(last.output == -2);
}

double second_output(const Outcome& run) {
  return run.second_choice.at(Net<double>({.inputs = 1, .outputs = 1}).layers[0].biases_at);
}

TEST_CASE("each half keeps its own best epoch, with no patience too") {
  const Outcome run = follow({1, 11, 19, 30}, {.epochs = 4}, Trace::none, {}, true);
  CHECK(run.stop == Stop::epoch_limit);
  CHECK(run.output == 11);
  CHECK(second_output(run) == 19);
  CHECK(follow({1, 15, 30}, {.epochs = 3}, Trace::none, {}, true).second_choice.empty());
}

TEST_CASE(
    "a half whose patience has run out keeps its choice, while the other keeps the run alive") {
  const Outcome run =
      follow({11, 14, 15, 19, 10, 30, 20}, {.epochs = 9, .patience = 2}, Trace::none, {}, true);
  CHECK(run.stop == Stop::validation);
  CHECK(run.epochs == 6);
  CHECK(run.output == 11);
  CHECK(second_output(run) == 19);
}

TEST_CASE("dropout switches off its share of the neurons, afresh each time, and keeps their mean") {
  Net<double> net({.inputs = 1, .hidden = {50, 7}, .outputs = 1});
  Dropout<double> dropout({net, {}, {.dropout = 0.2}, {}}, 128);
  const Values first = flat(dropout.draw(128)[0].factors);
  const auto off = static_cast<double>(std::ranges::count(first, 0));
  CHECK(std::abs(off - 0.2 * 6400) < 3 * std::sqrt(6400 * 0.2 * 0.8));
  CHECK(off + static_cast<double>(std::ranges::count(first, 1.25)) == 6400);
  CHECK(flat(dropout.draw(128)[0].factors) != first);
}

TEST_CASE("a request to stop ends training with no result") {
  std::stop_source source;
  source.request_stop();
  CHECK_THROWS_AS(follow({1, 2}, {.epochs = 2, .patience = 1}, Trace::none, source.get_token()),
                  Interrupted);
}

TEST_CASE("curves keep about 100 epochs, with the first and the last; a full trace keeps all") {
  for (const int length : {1, 37, 2999, 3000}) {
    const Values script(static_cast<size_t>(length), 4);
    const auto curve = follow(script, {.epochs = 3000}, Trace::curves).traces.curve;
    CHECK(curve.front().epoch == 1);
    CHECK(curve.back().epoch == length);
    CHECK(curve.back().validation_loss == 18);
    CHECK(std::ranges::adjacent_find(curve, std::greater_equal{}, &CurvePoint::epoch) ==
          curve.end());
    if (length > 100) CHECK(curve.size() == Approx(100).epsilon(0.02));
    CHECK(follow(script, {.epochs = 3000}, Trace::full).traces.curve.size() == script.size());
  }
}

TEST_CASE("outputs that flip between 0 and 1 oscillate by 1, and steady ones by 0") {
  CHECK(follow({0, 1, 0, 1, 0, 1}, {.epochs = 6}).oscillation == 1);
  CHECK(follow({0, 1, 5, 9, 20, 90}, {.epochs = 6}).oscillation == 0);
}

TEST_CASE("two rejections and one acceptance leave the damping ten times higher") {
  Damping damping;
  damping.reject();
  damping.reject();
  damping.accept();
  CHECK(damping.value() == Approx(1e-2));
}

TEST_CASE("the damping stops falling at 1e-20, and is exhausted above 1e10") {
  Damping damping;
  for (int i = 0; i < 13; ++i) damping.reject();
  CHECK_FALSE(damping.is_exhausted());
  damping.reject();
  CHECK(damping.is_exhausted());
  for (int i = 0; i < 50; ++i) damping.accept();
  CHECK(damping.value() == 1e-20);
}

Values rates(std::string_view trainer, const RateOptions& options) {
  Values values;
  for (const LayerRates& layer : layer_rates(find_trainer(trainer), {3, {256, 128}, 1}, options)) {
    values.insert(values.end(), {layer.weights, layer.biases});
  }
  return values;
}

TEST_CASE("muP's rates are Yang et al.'s, and the hidden factor spares the output layer") {
  CHECK(gap(rates("sgd", {.rate = 8, .width_ratio = 4}), Values{32, 32, 8, 32, 2, 8}) == 0);
  CHECK(gap(rates("adam", {.rate = 8, .width_ratio = 4}), Values{8, 8, 2, 8, 2, 8}) == 0);
  CHECK(gap(rates("sgd", {.rate = 8, .hidden_factor = 3}), Values{24, 24, 24, 24, 8, 8}) == 0);
}

TEST_CASE("under muP a scaled decay keeps rate x decay as it is at the base width") {
  for (const std::string_view trainer : {"sgd", "adam", "adamw"}) {
    const RateOptions options{.rate = 8, .width_ratio = 4, .scales_decay = true};
    for (const LayerRates& layer : layer_rates(find_trainer(trainer), {3, {9, 9}, 1}, options))
      CHECK(layer.weights * layer.decay_factor == 8);
  }
}

TEST_CASE("each epoch presents every row once, with its target and weight, in a new order") {
  constexpr size_t count = 23;
  Matrix<double> x(count, 1);
  Buffer<double> weights(count + padded<double>(1));
  for (size_t row = 0; row < count; ++row) x[row][0] = weights[row] = static_cast<double>(row);
  Net<double> net({.inputs = 1, .outputs = 1});
  Presenter<double> presenter(
      {net, {x.view(), x.view(), weights.data()}, {.batch = 5, .shuffle = true}, {}}, 5);
  Values previous = flat(x);
  for (int epoch = 0; epoch < 3; ++epoch) {
    presenter.begin_epoch();
    Values order;
    for (size_t first = 0; first < count; first += 5) {
      const Rows<double> batch = presenter.take(first, std::min<size_t>(5, count - first));
      const Values rows = flat(batch.inputs);
      CHECK(gap(flat(batch.targets), rows) == 0);
      CHECK(gap(std::span(batch.weights, batch.count()), rows) == 0);
      order.insert(order.end(), rows.begin(), rows.end());
    }
    CHECK(std::ranges::is_permutation(order, flat(x)));
    CHECK(order != std::exchange(previous, order));
  }
}

}  // namespace
}  // namespace mlpsweep::test
