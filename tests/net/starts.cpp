// Initial weights, and the changes of coordinates that carry them.
#include <doctest/doctest.h>

#include "mlpsweep/net/principal_axes.hpp"
#include "mlpsweep/net/row_span.hpp"
#include "nets.hpp"

namespace mlpsweep::test {
namespace {

using doctest::Approx;

std::vector<PlainLayer> started(const Architecture& architecture, const InitOptions& options) {
  Net<double> net(architecture);
  Initializer(architecture, options).start(net);
  return plain_layers(net);
}

bool is_zero(const Values& values) { return gap(values, Values(values.size())) == 0; }

// Kolmogorov and Smirnov's test against U(-range, range), at the 0.1% level.
bool is_uniform(Values values, double range) {
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  const Values quantiles = tabulate(values.size(), 1, [&](size_t i, size_t) {
    return range * ((2 * static_cast<double>(i) + 1) / count - 1);
  });
  return -values.front() <= range && values.back() <= range &&
         gap(values, quantiles) / (2 * range) < 1.95 / std::sqrt(count);
}

TEST_CASE("glorot and he are uniform over their ranges, with zero biases") {
  const Architecture architecture{300, {200, 200}, 100};
  const auto glorot = started(architecture, {.method = Init::glorot});
  const auto he = started(architecture, {.method = Init::he, .scale = 3});
  const Values widths{300, 200, 200, 100};
  for (size_t l = 0; l < 3; ++l) {
    CHECK(is_uniform(glorot[l].weights, std::sqrt(6 / (widths[l] + widths[l + 1]))));
    CHECK(is_uniform(he[l].weights, 3 * std::sqrt(6 / widths[l])));
    CHECK(is_zero(glorot[l].biases));
    CHECK(is_zero(he[l].biases));
  }
}

TEST_CASE("shibata's range is 0.5 at 1,000 inputs and 1 at 250, under zero output weights") {
  for (const auto& [inputs, range] : {std::pair<size_t, double>{1000, 0.5}, {250, 1}}) {
    const auto layers = started({inputs, {400}, 10}, {.method = Init::shibata});
    CHECK(is_uniform(layers[0].weights, range));
    CHECK(is_uniform(layers[0].biases, range));
    CHECK(is_zero(flat({layers[1]})));
  }
}

TEST_CASE("Nguyen-Widrow rows have one length, and biases spaced evenly over it") {
  // 81 neurons on 4 inputs: 81^(1/4) is 3.
  for (const auto& [activation, length] :
       {std::pair{Activation::tanh, 4.2}, {Activation::logistic, 8.4}}) {
    const auto layers = started({4, {81}, 200, activation}, {.method = Init::nguyen_widrow});
    for (size_t j = 0; j < 81; ++j) {
      const double* row = &layers[0].weights[4 * j];
      CHECK(std::sqrt(sum(4, [&](size_t i) { return row[i] * row[i]; })) == Approx(length));
      CHECK(layers[0].biases[j] * (row[0] < 0 ? -1 : 1) ==
            Approx(length * (static_cast<double>(j) / 40 - 1)));
    }
    CHECK(is_uniform(layers[1].weights, 1));
    CHECK(is_uniform(layers[1].biases, 1));
  }
  CHECK(is_zero(started({4, {1}, 3}, {.method = Init::nguyen_widrow})[0].biases));
}

TEST_CASE("under muP the first layer's range ignores the width, and the output layer is zero") {
  for (const size_t width : {100, 400}) {
    const auto layers = started({200, {width, width}, 5}, {.mup_base_width = 16});
    CHECK(is_uniform(layers[0].weights, std::sqrt(6.0 / (200 + 16))));
    CHECK(is_uniform(layers[1].weights, std::sqrt(3 / static_cast<double>(width))));
    CHECK(is_zero(flat({layers[2]})));
  }
}

TEST_CASE("a wider net starts with a narrower one's neurons, and another seed with others") {
  const Values narrow = started({7, {3}, 2}, {.method = Init::shibata, .seed = 1})[0].weights;
  const Values wide = started({7, {50}, 2}, {.method = Init::shibata, .seed = 1})[0].weights;
  CHECK(gap(narrow, std::span(wide).first(21)) == 0);
  CHECK(gap(narrow, started({7, {3}, 2}, {.method = Init::shibata, .seed = 2})[0].weights) > 1);
}

TEST_CASE("copies have the same weights coming in and going out") {
  const auto layers = started({5, {12, 12}, 3}, {.method = Init::nguyen_widrow, .copies = 3});
  CHECK(layers[0].weights[0] != layers[0].weights[5]);
  for (size_t l = 0; l < 3; ++l) {
    const PlainLayer& layer = layers[l];
    const auto original = [&](size_t j, size_t i) {
      return layer.weights[(l < 2 ? j % 4 : j) * layer.inputs + (l > 0 ? i % 4 : i)];
    };
    CHECK(gap(layer.weights, tabulate(layer.biases.size(), layer.inputs, original)) == 0);
  }
  CHECK(layers[1].biases[1] == layers[1].biases[9]);
}

TEST_CASE("a layer in the span of the rows has the full layer's net inputs, held-out rows too") {
  constexpr size_t training = 6;
  constexpr size_t inputs = 37;
  constexpr size_t neurons = 35;
  Matrix<double> rows = random_matrix<double>(training + 3, inputs + 1, 1);
  std::copy_n(rows[0], inputs, rows[2]);
  RowSpan span(rows, training);
  for (const Init method : {Init::glorot, Init::he, Init::shibata, Init::nguyen_widrow}) {
    const Architecture full{inputs, {neurons}, 2};
    const InitOptions options{.method = method, .seed = static_cast<size_t>(method)};
    const Initializer initializer(full, options);
    Net<double> net({.inputs = training, .hidden = {neurons}, .outputs = 2, .first_biases = false});
    const Matrix<double> offsets = span.start(initializer, net);
    const PlainLayer initial = plain_layers(net).front();
    CHECK(gap(flat({span.expand(initializer, initial, initial)}),
              flat({started(full, options)[0]})) == 0);

    PlainLayer trained = initial;
    trained.weights = flat(random_matrix<double>(neurons, training, 2));
    const PlainLayer expanded = span.expand(initializer, initial, trained);
    for (size_t row = 0; row < rows.rows(); ++row) {
      if (row >= training) trained.biases = flat(offsets.view().slice(row - training, 1));
      CHECK(gap(net_inputs(trained, span.coordinates().row(row)),
                net_inputs(expanded, {rows[row], inputs})) < 1e-12);
    }
  }
}

TEST_CASE("principal coordinates are uncorrelated, have mean square 1, and expand back") {
  Matrix<double> rows = random_matrix<double>(9, 40, 1);
  std::copy_n(rows[0], 40, rows[1]);
  const PrincipalAxes axes(rows.view().top(6));
  const Matrix<double> z = axes.coordinates(rows.view());
  REQUIRE(z.columns() == 5);
  const auto overlap = [&](size_t a, size_t b) {
    return sum(6, [&](size_t row) { return z[row][a] * z[row][b]; });
  };
  CHECK(sum(5, [&](size_t a) { return overlap(a, a); }) == Approx(6 * 5));
  for (size_t a = 1; a < 5; ++a) CHECK(std::abs(overlap(a - 1, a)) < 1e-12);

  const PlainLayer layer{5, flat(random_matrix<double>(3, 5, 2)), {1, 2, 3}};
  CHECK(gap(net_inputs(axes.expand(layer), rows.view().row(8)),
            net_inputs(layer, z.view().row(8))) < 1e-13);
}

}  // namespace
}  // namespace mlpsweep::test
