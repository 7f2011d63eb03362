// Embeddings, gates, dropout, looked-up labels and narrow layers, against the formula of PlainNet.
#include <numbers>

#include "mlpsweep/base/packing.hpp"
#include "mlpsweep/net/init.hpp"
#include "mlpsweep/net/pass.hpp"
#include "nets.hpp"
#include "support/simd.hpp"

namespace mlpsweep::test {
namespace {

Values with_mixtures(const PlainEmbedding& embedding, Values x) {
  for (size_t e = 0; e < embedding.inputs.size(); ++e) {
    const double value = x[static_cast<size_t>(embedding.inputs[e])];
    for (size_t c = 0; c < 3; ++c) {
      x.push_back(sum(16, [&](size_t k) {
        const double turns =
            embedding.frequencies[16 * e + k] * value + embedding.phases[16 * e + k];
        return embedding.mixing[48 * e + 16 * c + k] * std::sin(2 * std::numbers::pi * turns);
      }));
    }
  }
  return x;
}

// A net with random weights, and 21 rows with two looked-up columns and dropout masks.
class Dressed {
 public:
  static constexpr size_t count = 21;

  Dressed(const Architecture& shape, bool drops) : net(shape) {
    Initializer(shape, {.method = Init::fan_in, .scale = 2, .frequency_sd = 0.5}).start(net);
    Random random(Purpose::weights, {0});
    for (size_t i = 0; shape.gated && i < shape.inputs; ++i)
      net.parameters[net.gates_at + i] = i == 1 ? 0 : random.uniform(-2, 2);
    for (size_t i = 0; i < shape.labels; ++i) {
      for (double& weight : net.label_weights(net.parameters.data()).row(i))
        weight = random.uniform(-1, 1);
    }
    for (size_t row = 0; row < count; ++row) {
      t_[row][row % 3] = 1;
      if (shape.labels == 0) continue;
      labels_.push_back(static_cast<std::int32_t>(row % 4) - 1);
      labels_.push_back(static_cast<std::int32_t>(3 + row % 3));
    }
    for (size_t l = 0; drops && l < shape.hidden_layers(); ++l) {
      Matrix<double>& factors = factors_.emplace_back(count, shape.hidden[l]);
      for (size_t row = 0; row < count; ++row) {
        for (double& factor : factors.view().row(row)) factor = random.below(4) == 0 ? 0 : 4.0 / 3;
      }
      dropped_.emplace_back(count, shape.hidden[l]);
    }
  }

  Values full_row(size_t row) const {
    Values x(x_[row], x_[row] + x_.columns());
    x.resize(x.size() + net.architecture.labels);
    for (const std::int32_t label : rows().labels.row(row)) {
      if (label >= 0) x[x_.columns() + static_cast<size_t>(label)] = 1;
    }
    return x;
  }

  double slow_loss() const {
    const PlainNet plain = plain_net(net);
    return sum(count, [&](size_t row) {
      Values values = net_inputs(plain.layers[0], with_mixtures(plain.embedding, full_row(row)));
      for (size_t l = 1; l < plain.layers.size(); ++l) {
        for (size_t j = 0; j < values.size(); ++j) {
          values[j] = activated(plain.activation, values[j]) *
                      (factors_.empty() ? 1 : factors_[l - 1][row][j]);
        }
        values = net_inputs(plain.layers[l], values);
      }
      return score_row(plain.output, values, t_[row]).loss;
    });
  }

  // By every parameter, the padding too, whose gradient must be zero.
  Values numerical_gradient() {
    constexpr double step = 1e-6;
    Values gradient;
    for (double& value : net.parameters) {
      const double middle = std::exchange(value, value + step);
      const double above = slow_loss();
      value = middle - step;
      gradient.push_back((above - slow_loss()) / (2 * step));
      value = middle;
    }
    return gradient;
  }

  // Adds a block's gradient, and returns its loss.
  double backprop(Pass<double>& pass, size_t first, size_t size, double* gradient) {
    std::vector<Mask<double>> masks;
    for (size_t l = 0; l < factors_.size(); ++l)
      masks.push_back({factors_[l].view().slice(first, size), dropped_[l].view()});
    const double* parameters = net.parameters.data();
    const double loss = pass.forward(parameters, rows().slice(first, size), masks).loss;
    pass.backward(parameters, [&](size_t l) { pass.add_gradient(l, 1, first == 0, gradient); });
    pass.add_input_gradient(parameters, 1, first == 0, gradient);
    return loss;
  }

  Rows<double> rows() const {
    const size_t columns = labels_.size() / count;
    return {.inputs = x_.view(),
            .targets = t_.view(),
            .labels = {labels_.data(), count, columns, columns}};
  }

  Net<double> net;

 private:
  Matrix<double> x_ = random_matrix<double>(count, 4, 1);
  Matrix<double> t_{count, 3};
  std::vector<std::int32_t> labels_;
  std::vector<Matrix<double>> factors_;
  std::vector<Matrix<double>> dropped_;
};

Architecture shaped(std::vector<size_t> hidden, Architecture extras) {
  extras.inputs = 4;
  extras.hidden = std::move(hidden);
  extras.outputs = 3;
  extras.activation = Activation::tanh;
  extras.output = Activation::softmax;
  return extras;
}

const Architecture everything{.embedded = {1, 3}, .gated = true, .labels = 6};

TEST_CASE("each extra has the loss of the plain formula, and the numerical gradient") {
  const std::pair<Architecture, bool> cases[] = {{shaped({5}, {.embedded = {0, 2}}), false},
                                                 {shaped({5}, {.gated = true}), false},
                                                 {shaped({5}, {.labels = 6}), false},
                                                 {shaped({9, 3}, {}), true},
                                                 {shaped({}, everything), false},
                                                 {shaped({3, 9}, everything), true},
                                                 {shaped({1}, {.is_narrow = true}), false},
                                                 {shaped({7, 2, 5}, {.is_narrow = true}), false}};
  for (int number = 0; const auto& [shape, drops] : cases) {
    INFO("case ", number);
    Dressed example(shape, drops);
    const Values expected = example.numerical_gradient();
    on_every_target([&] {
      Buffer<double> gradient(expected.size());
      Pass<double> pass(example.net, 19);
      double loss = example.backprop(pass, 0, 19, gradient.data());
      loss += example.backprop(pass, 19, 2, gradient.data());
      CHECK(loss == doctest::Approx(example.slow_loss()).epsilon(1e-13));
      CHECK(gap(gradient, expected) < 1e-8 * (1 + loss));
    });
    ++number;
  }
}

TEST_CASE("a plain net survives packing, and runs with no gates or lookups as its original did") {
  const Dressed example(shaped({5, 2}, everything), false);
  const std::string bytes = Packer().put(plain_net(example.net)).take();
  const Net<double> rebuilt = make_net<double>(Unpacker(bytes).get<PlainNet>());
  Matrix<double> x(Dressed::count, 10);
  for (size_t row = 0; row < x.rows(); ++row) std::ranges::copy(example.full_row(row), x[row]);
  Pass<double> pass(rebuilt, x.rows());
  CHECK(pass.forward(rebuilt.parameters.data(), {x.view(), example.rows().targets}).loss ==
        doctest::Approx(example.slow_loss()).epsilon(1e-13));
}

TEST_CASE("a plain net whose arrays do not fit together is refused") {
  PlainNet plain = plain_net(Dressed(shaped({5}, everything), false).net);
  SUBCASE("too few phases") { plain.embedding.phases.pop_back(); }
  SUBCASE("an input that is not there") { plain.embedding.inputs.back() = 10; }
  SUBCASE("no layers") { plain.layers.clear(); }
  CHECK_THROWS_AS(make_net<double>(plain), std::out_of_range);
}

}  // namespace
}  // namespace mlpsweep::test
