#include "mlpsweep/net/pass.hpp"
#include "nets.hpp"
#include "support/simd.hpp"

namespace mlpsweep::test {
namespace {

constexpr size_t inputs = 5;
constexpr size_t outputs = 3;

// Random weights and biases: at the paper's initial ones the hidden gradient is zero.
struct Example {
  Example(const Architecture& architecture, size_t count)
      : net(architecture),
        x(random_matrix<double>(count, inputs, 1)),
        t(count, outputs),
        weights(count + padded<double>(1)) {
    std::vector<PlainLayer> layers = plain_layers(net);
    Random random(Purpose::weights, {count});
    for (PlainLayer& layer : layers) {
      for (double& weight : layer.weights) weight = random.uniform(-1, 1);
      for (double& bias : layer.biases) bias = random.uniform(-1, 1);
    }
    set_layers(net, layers);
    for (size_t row = 0; row < count; ++row) {
      t[row][row % outputs] = 1;
      weights[row] = random.uniform(0.5, 2);
    }
  }

  Rows<double> rows() const { return {x.view(), t.view(), weights.data()}; }

  double slow_loss(const std::vector<PlainLayer>& layers) const {
    return sum(x.rows(), [&](size_t row) {
      Values values = net_inputs(layers.front(), x.view().row(row));
      for (const PlainLayer& layer : std::span(layers).subspan(1)) {
        for (double& value : values) value = activated(net.architecture.activation, value);
        values = net_inputs(layer, values);
      }
      return weights[row] * score_row(net.architecture.output, values, t[row]).loss;
    });
  }

  std::vector<PlainLayer> numerical_gradient() const {
    constexpr double step = 1e-6;
    std::vector<PlainLayer> layers = plain_layers(net);
    std::vector<PlainLayer> gradient = layers;
    for (size_t l = 0; l < layers.size(); ++l) {
      for (const auto part : {&PlainLayer::weights, &PlainLayer::biases}) {
        for (size_t i = 0; double& value : layers[l].*part) {
          const double middle = std::exchange(value, value + step);
          const double above = slow_loss(layers);
          value = middle - step;
          (gradient[l].*part)[i++] = (above - slow_loss(layers)) / (2 * step);
          value = middle;
        }
      }
    }
    return gradient;
  }

  Net<double> net;
  Matrix<double> x;
  Matrix<double> t;
  Buffer<double> weights;
};

template <class Body>
void for_each_architecture(Body body) {
  for (const std::vector<size_t>& widths : {std::vector<size_t>{}, {9}, {9, 17, 4}}) {
    for (const Activation activation : hidden_kinds) {
      for (const Activation output : output_kinds) {
        INFO(widths.size(), " ", name_of(activation), " layers, then ", name_of(output));
        body(Architecture{inputs, widths, outputs, activation, output});
      }
    }
  }
}

// In blocks of 7 rows and then 2, which take different routes through the pass.
TEST_CASE("the loss is the textbook's, and its gradient the numerical one") {
  for_each_architecture([](const Architecture& architecture) {
    const Example example(architecture, 9);
    const Values expected = flat(example.numerical_gradient());
    on_every_target([&] {
      const double* parameters = example.net.parameters.data();
      Net<double> gradient = example.net;
      Pass<double> pass(example.net, 7);
      double loss = 0;
      for (const size_t first : {0, 7}) {
        loss += pass.forward(parameters, example.rows().slice(first, first == 0 ? 7 : 2)).loss;
        pass.backward(parameters, [&](size_t layer) {
          pass.add_gradient(layer, 1, first == 0, gradient.parameters.data());
        });
      }
      CHECK(loss == doctest::Approx(example.slow_loss(plain_layers(example.net))).epsilon(1e-13));
      CHECK(gap(flat(plain_layers(gradient)), expected) < 1e-8 * (1 + loss));
    });
  });
}

TEST_CASE("a fused step goes down the numerical gradient, at each layer's own rates") {
  const std::vector<LayerRates> rates{{0.1, 0.2}, {0.3, 0.4}, {0.5, 0.6}, {0.7, 0.8}};
  for_each_architecture([&](const Architecture& architecture) {
    const Example example(architecture, 1);
    std::vector<PlainLayer> expected = plain_layers(example.net);
    for (size_t l = 0; const PlainLayer& gradient : example.numerical_gradient()) {
      for (size_t i = 0; double& w : expected[l].weights)
        w -= rates[l].weights * gradient.weights[i++];
      for (size_t j = 0; double& b : expected[l].biases)
        b -= rates[l].biases * gradient.biases[j++];
      ++l;
    }
    on_every_target([&] {
      Net<double> net = example.net;
      const double loss =
          Pass<double>(net, 1).descend(net.parameters.data(), example.rows(), rates).loss;
      CHECK(gap(flat(plain_layers(net)), flat(expected)) < 1e-8 * (1 + loss));
    });
  });
}

TEST_CASE("the weight count takes in biases, and leaves out padding") {
  CHECK(Architecture{4, {7, 7}, 3}.weight_count() == 5 * 7 + 8 * 7 + 8 * 3);
  CHECK(Architecture{4, {}, 3}.weight_count() == 5 * 3);
  CHECK(Architecture{.inputs = 4, .hidden = {7}, .outputs = 3, .first_biases = false}
            .weight_count() == 4 * 7 + 8 * 3);
}

}  // namespace
}  // namespace mlpsweep::test
