// The kernels that take each row of data as a column: embeddings, gates and narrow layers.
#include <numbers>

#include "support/activations.hpp"
#include "twins.hpp"

namespace mlpsweep::test {
namespace {

// One input's waves, written plainly.
template <class T>
struct SlowWaves {
  static constexpr double turn = 2 * std::numbers::pi;

  double angle(size_t k, double x) const { return turn * (weights[0][k] * x + weights[0][16 + k]); }
  double mixing(size_t c, size_t k) const { return weights[0][32 + 16 * c + k]; }

  Matrix<T> weights = random_matrix<T>(1, 80, 1);
};

TEST_CASE_TEMPLATE("an embedding mixes sines, and its gradient follows the chain rule", T, float,
                   double) {
  const SlowWaves<T> waves;
  on_every_target([&] {
    for (const size_t rows : odd_sizes) {
      Matrix<T> x = random_matrix<T>(1, rows, 2);
      for (T& value : x.view().row(0)) value *= 4;
      Matrix<T> mixtures(3, rows);
      kernels<T>().embed(waves.weights[0], x[0], mixtures.view());
      const auto mixture = [&](size_t c, size_t row) {
        return sum(
            16, [&](size_t k) { return waves.mixing(c, k) * std::sin(waves.angle(k, x[0][row])); });
      };
      CHECK(gap(flat(mixtures), tabulate(3, rows, mixture)) < 10 * rounding<T>);

      const Matrix<T> errors = random_matrix<T>(3, rows, 3);
      Matrix<T> gradient = random_matrix<T>(1, 80, 4);
      const Values expected = tabulate(5, 16, [&](size_t part, size_t k) {
        return gradient[0][16 * part + k] +
               0.5 * sum(rows, [&](size_t row) {
                 const double angle = waves.angle(k, x[0][row]);
                 if (part >= 2) return errors[part - 2][row] * std::sin(angle);
                 const double error =
                     sum(3, [&](size_t c) { return errors[c][row] * waves.mixing(c, k); });
                 return error * waves.turn * std::cos(angle) * (part == 0 ? x[0][row] : 1);
               });
      });
      kernels<T>().add_wave_gradient(waves.weights[0], x[0], errors.view(), 0.5, gradient[0]);
      CHECK(matches(gradient, expected, 300 * rounding<T>));
    }
  });
}

TEST_CASE_TEMPLATE("a sine stays within 1 for any finite input, and keeps a NaN", T, float,
                   double) {
  Matrix<T> waves(1, 80);
  waves[0][0] = waves[0][32] = 1;
  const std::vector<T> inputs{0.25, -0.25, 0.75, 1e6 + 0.25, 1e9, -1e30, NAN};
  on_every_target([&] {
    Matrix<T> x(1, inputs.size());
    std::ranges::copy(inputs, x[0]);
    Matrix<T> mixtures(3, inputs.size());
    kernels<T>().embed(waves[0], x[0], mixtures.view());
    CHECK(gap(mixtures.view().row(0), Values{1, -1, -1, 1, 0, 0, NAN}) < rounding<T>);
  });
}

TEST_CASE_TEMPLATE("gates scale rows, and are pulled as far as zero and no further", T, float,
                   double) {
  for_each_shape([](size_t rows, size_t columns) {
    const Matrix<T> a = random_matrix<T>(rows, columns, 1);
    const Matrix<T> b = random_matrix<T>(rows, columns, 2);
    Matrix<T> gates = random_matrix<T>(1, rows, 3);
    Matrix<T> scaled(rows, columns);
    kernels<T>().scale_rows(a.view(), gates[0], scaled.view());
    const auto product = [&](size_t i, size_t j) { return gates[0][i] * a[i][j]; };
    CHECK(matches(scaled, tabulate(rows, columns, product), rounding<T>));

    Matrix<T> dots(1, rows);
    kernels<T>().row_dots(a.view(), b.view(), dots[0]);
    const auto dot = [&](size_t i, size_t) {
      return sum(columns, [&](size_t j) { return double{a[i][j]} * b[i][j]; });
    };
    CHECK(matches(dots, tabulate(rows, 1, dot), 4 * rounding<T>));

    const Values pulled = tabulate(rows, 1, [&](size_t i, size_t) {
      return gates[0][i] - std::clamp<double>(gates[0][i], -0.5, 0.5);
    });
    kernels<T>().pull_to_zero(gates.view().row(0), 0.5);
    CHECK(matches(gates, pulled, 0));
  });
}

TEST_CASE_TEMPLATE("a narrow layer's activations and gradient are the textbook's", T, float,
                   double) {
  for_each_shape([](size_t neurons, size_t rows) {
    const Matrix<T> biases = random_matrix<T>(1, neurons, 1);
    for (const Activation kind : hidden_kinds) {
      Matrix<T> values = random_matrix<T>(neurons, rows, 2);
      const Values expected = tabulate(neurons, rows, [&](size_t j, size_t row) {
        return activated(kind, values[j][row] + biases[0][j]);
      });
      kernels<T>().activate_turned(kind, biases[0], values.view());
      CHECK(matches(values, expected, rounding<T>));
    }
    const size_t inputs = rows % 5 + neurons;
    const Matrix<T> deltas = random_matrix<T>(neurons, rows, 3);
    const Matrix<T> x = random_matrix<T>(inputs, rows, 4);
    Matrix<T> weights = random_matrix<T>(neurons, inputs, 5);
    Matrix<T> sums = biases;
    for (const bool replace : {true, false}) {
      kernels<T>().add_dot_gradient(
          {deltas.view(), x.view(), weights.view(), sums[0], 0.5, replace});
    }
    const auto by_weight = [&](size_t j, size_t i) {
      return sum(rows, [&](size_t row) { return double{deltas[j][row]} * x[i][row]; });
    };
    const auto by_bias = [&](size_t j, size_t) {
      return sum(rows, [&](size_t row) { return deltas[j][row]; });
    };
    CHECK(matches(weights, tabulate(neurons, inputs, by_weight), 4 * rounding<T>));
    CHECK(matches(sums, tabulate(neurons, 1, by_bias), 4 * rounding<T>));
  });
}

TEST_CASE_TEMPLATE("scaled numbers are filled, held and scaled, and spare their neighbours", T,
                   float, double) {
  for_each_shape([](size_t rows, size_t extra) {
    const size_t columns = least_scaled_numbers - 1 + extra;
    Matrix<double> source = random_matrix<double>(rows, columns + 1, 1);
    source[0][extra] = NAN;
    const Matrix<double> scaling = [&] {
      Matrix<double> values = random_matrix<double>(5, columns, 2);
      for (size_t j = 0; j < columns; ++j) values[2][j] = values[1][j] + 0.5;
      return values;
    }();
    std::vector<std::uint32_t> order(rows);
    for (size_t i = 0; i < rows; ++i) order[i] = static_cast<std::uint32_t>(rows - 1 - i);
    Matrix<T> result(rows, columns + 1);
    kernels<T>().scale_numbers({source[0] + 1, rows, columns, source.stride()}, order,
                               scaling.view(), {result[0] + 1, rows, columns, result.stride()});
    const Values expected = tabulate(rows, columns + 1, [&](size_t i, size_t place) {
      if (place == 0) return T{0};
      const double x = source[order[i]][place];
      const size_t j = place - 1;
      const double raw =
          std::isnan(x) ? scaling[0][j] : std::clamp(x, scaling[1][j], scaling[2][j]);
      return static_cast<T>((raw - scaling[3][j]) / scaling[4][j]);
    });
    CHECK(matches(result, expected, 0));
  });
}

}  // namespace
}  // namespace mlpsweep::test
