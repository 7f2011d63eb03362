// Activations, losses and updates, each against a slow, obvious twin.
#include <set>

#include "support/activations.hpp"
#include "twins.hpp"

namespace mlpsweep::test {
namespace {

template <class T>
Matrix<T> one_row(const Values& values) {
  Matrix<T> row(1, values.size());
  std::ranges::copy(values, row[0]);
  return row;
}

template <class T>
void check_activation(Activation kind, const Matrix<T>& inputs) {
  CAPTURE(name_of(kind));
  const size_t rows = inputs.rows();
  const size_t columns = inputs.columns();
  Matrix<T> outputs = inputs;
  kernels<T>().activate(kind, outputs.view());
  const auto output = [&](size_t i, size_t j) { return activated(kind, inputs[i][j]); };
  CHECK(matches(outputs, tabulate(rows, columns, output), rounding<T>));

  Matrix<T> errors = random_matrix<T>(rows, columns, 2);
  const Values deltas = tabulate(
      rows, columns, [&](size_t i, size_t j) { return errors[i][j] * slope(kind, outputs[i][j]); });
  const T most = kernels<T>().apply_slope(kind, outputs.view(), errors.view());
  CHECK(matches(errors, deltas, rounding<T>));
  if (!std::isnan(deltas[0])) CHECK(most == gap(flat(errors), Values(deltas.size())));
}

TEST_CASE_TEMPLATE("activations and their slopes", T, float, double) {
  for_each_shape([](size_t rows, size_t columns) {
    for (const Activation kind : hidden_kinds)
      check_activation(kind, random_matrix<T>(rows, columns, 1));
  });
}

TEST_CASE_TEMPLATE("activations hold when saturated, and keep a NaN", T, float, double) {
  Values extremes{0};
  for (const double size :
       {1e-30, 4.0, 17.0, 39.0, 88.0, 104.0, 360.0, 709.0, 746.0, 1e30, HUGE_VAL}) {
    extremes.insert(extremes.end(), {size, -size});
  }
  on_every_target([&] {
    for (const Activation kind : hidden_kinds) {
      check_activation(kind, one_row<T>(extremes));
      check_activation(kind, one_row<T>({NAN, 1, NAN}));
    }
  });
}

// `net_inputs` is outputs x rows.
template <class T>
void check_score(Activation kind, const Matrix<T>& net_inputs, double size) {
  CAPTURE(name_of(kind));
  const size_t count = net_inputs.rows();
  const size_t rows = net_inputs.columns();
  const Matrix<T> biases = random_matrix<T>(1, count, 2);
  std::vector<T> weights(rows + padded<T>(1), NAN);
  Matrix<T> targets(count, rows);
  std::vector<RowScore> twins;
  for (size_t row = 0; row < rows; ++row) {
    weights[row] = static_cast<T>(1 + row % 2) / 2;
    Values target(count);
    target[row % count] = targets[row % count][row] = 1;
    const auto biased = [&](size_t k, size_t) { return net_inputs[k][row] + biases[0][k]; };
    twins.push_back(score_row(kind, tabulate(count, 1, biased), target.data()));
  }

  Matrix<T> outputs = net_inputs;
  Matrix<T> deltas(count, rows);
  const OutputTotals totals = kernels<T>().score(
      {kind, outputs.view(), targets.view(), deltas.view(), biases[0], weights.data()});
  const auto output = [&](size_t k, size_t row) { return twins[row].outputs[k]; };
  const auto delta = [&](size_t k, size_t row) { return weights[row] * twins[row].deltas[k]; };
  const double loss = sum(rows, [&](size_t row) { return weights[row] * twins[row].loss; });
  CHECK(gap(flat(outputs), tabulate(count, rows, output)) <= size * rounding<T>);
  CHECK(matches(deltas, tabulate(count, rows, delta), size * rounding<T>));
  if (std::isnan(loss)) {
    CHECK(std::isnan(totals.loss));
  } else {
    CHECK(totals.loss == doctest::Approx(loss).epsilon(4 * rounding<T>));
    CHECK(totals.largest_delta == gap(flat(deltas), Values(count * rows)));
  }
}

TEST_CASE_TEMPLATE("score gives outputs, weighted deltas and the loss", T, float, double) {
  for_each_shape([](size_t outputs, size_t rows) {
    for (const Activation kind : output_kinds)
      check_score(kind, random_matrix<T>(outputs, rows, 1), 1);
  });
}

TEST_CASE_TEMPLATE("score stays finite when saturated, and keeps a NaN", T, float, double) {
  on_every_target([] {
    for (const Activation kind : output_kinds) {
      Matrix<T> net_inputs = random_matrix<T>(3, 19, 1);
      for (size_t k = 0; k < 3; ++k) {
        for (T& value : net_inputs.view().row(k)) value *= 2000;
      }
      check_score(kind, net_inputs, kind == Activation::linear ? 2000 : 1);
      net_inputs[1][17] = NAN;
      check_score(kind, net_inputs, 2000);
    }
  });
}

template <class T>
void check_row_step(Activation kind, size_t outputs, size_t inputs, bool reversed) {
  CAPTURE(name_of(kind));
  Matrix<T> w = random_matrix<T>(outputs, inputs, 1);
  Matrix<T> b = random_matrix<T>(1, outputs, 2);
  const Matrix<T> x = random_matrix<T>(1, inputs, 3);
  Matrix<T> t(1, outputs);
  t[0][outputs / 2] = 1;
  const auto net_input = [&](size_t k, size_t) {
    return b[0][k] + sum(inputs, [&](size_t i) { return 1.0 * w[k][i] * x[0][i]; });
  };
  const RowScore twin = score_row(kind, tabulate(outputs, 1, net_input), t[0]);
  const auto delta = [&](size_t k) { return 0.5 * twin.deltas[k]; };
  const Values new_w = tabulate(
      outputs, inputs, [&](size_t k, size_t i) { return w[k][i] - 0.25 * delta(k) * x[0][i]; });
  const Values new_b =
      tabulate(1, outputs, [&](size_t, size_t k) { return b[0][k] - 0.75 * delta(k); });
  const Values passed_down = tabulate(1, inputs, [&](size_t, size_t i) {
    return sum(outputs, [&](size_t k) { return w[k][i] * delta(k); });
  });

  Matrix<T> scratch = random_matrix<T>(3, outputs * padded<T>(1), 4);
  Matrix<T> errors = random_matrix<T>(1, inputs, 5);
  const OutputTotals totals = kernels<T>().step_row({.activation = kind,
                                                     .weights = w.view(),
                                                     .biases = b[0],
                                                     .inputs = x[0],
                                                     .targets = t[0],
                                                     .row_weight = 0.5,
                                                     .weight_rate = 0.25,
                                                     .bias_rate = 0.75,
                                                     .reversed = reversed,
                                                     .outputs = scratch[0],
                                                     .deltas = scratch[1],
                                                     .spread_targets = scratch[2],
                                                     .input_errors = errors[0]});
  const double tolerance = rounding<T> * static_cast<double>(inputs + outputs);
  CHECK(matches(w, new_w, tolerance));
  CHECK(matches(b, new_b, tolerance));
  CHECK(matches(errors, passed_down, tolerance));
  CHECK(totals.loss == doctest::Approx(0.5 * twin.loss).epsilon(tolerance));
  CHECK(totals.largest_delta ==
        doctest::Approx(0.5 * gap(twin.deltas, Values(outputs))).epsilon(tolerance));
}

TEST_CASE("each target has kernels of its own, also after its name has been asked for") {
  std::set<const void*> tables;
  test::on_every_target([&] {
    kernel_names();
    tables.insert(&kernels<float>());
  });
  CHECK(tables.size() == simd_targets().size());
}

TEST_CASE_TEMPLATE("a hidden step finds the next outputs from the new weights", T, float, double) {
  for_each_shape([](size_t inputs, size_t outputs) {
    Matrix<T> w = random_matrix<T>(inputs, outputs, 1);
    Matrix<T> b = random_matrix<T>(1, outputs, 2);
    const Matrix<T> x = random_matrix<T>(2, inputs, 3);
    const Matrix<T> d = random_matrix<T>(1, outputs, 4);
    const Values new_w = tabulate(
        inputs, outputs, [&](size_t i, size_t j) { return w[i][j] - 0.25 * x[0][i] * d[0][j]; });
    const Values new_b =
        tabulate(1, outputs, [&](size_t, size_t j) { return b[0][j] - 0.75 * d[0][j]; });
    const Activation kind = hidden_kinds[(inputs + outputs) % std::size(hidden_kinds)];
    const Values next_outputs = tabulate(1, outputs, [&](size_t, size_t j) {
      return activated(
          kind, new_b[j] + sum(inputs, [&](size_t i) { return x[1][i] * new_w[i * outputs + j]; }));
    });
    Matrix<T> next(1, outputs);
    kernels<T>().step_hidden({w.view(), b[0], x[0], d[0], 0.25, 0.75, x[1], next[0], kind});
    CHECK(matches(w, new_w, rounding<T>));
    CHECK(matches(b, new_b, rounding<T>));
    CHECK(matches(next, next_outputs, rounding<T> * static_cast<double>(inputs)));
  });
}

TEST_CASE_TEMPLATE("the fused step passes errors down through the old weights", T, float, double) {
  for (const Activation kind : output_kinds) {
    for_each_shape(
        [&](size_t outputs, size_t inputs) { check_row_step<T>(kind, outputs, inputs, false); });
    on_every_target([&] {  // Larger than the cache, so it goes in blocks.
      for (const bool reversed : {false, true}) check_row_step<T>(kind, 303, 901, reversed);
    });
  }
}

TEST_CASE_TEMPLATE("combine, multiply_each, and a step with momentum and decay", T, float, double) {
  on_every_target([] {
    const size_t size = 3 * padded<T>(1);
    Matrix<T> w = random_matrix<T>(1, size, 1);
    Matrix<T> g = random_matrix<T>(1, size, 2);
    Matrix<T> v = random_matrix<T>(1, size, 3);
    const auto step = [&](size_t, size_t i) {
      return 0.75 * v[0][i] - 0.5 * (g[0][i] + 0.25 * w[0][i]);
    };
    const Values new_v = tabulate(1, size, step);
    const Values new_w = tabulate(1, size, [&](size_t, size_t i) { return w[0][i] + new_v[i]; });
    kernels<T>().momentum_step({w.view().row(0), g[0], 0.5, 0.25}, 0.75, v[0]);
    CHECK(matches(v, new_v, rounding<T>));
    CHECK(matches(w, new_w, rounding<T>));

    const Values mixed =
        tabulate(1, size, [&](size_t, size_t i) { return 2.0 * w[0][i] - 0.5 * g[0][i]; });
    kernels<T>().combine(2, w[0], -0.5, g[0], w.view().row(0));
    CHECK(matches(w, mixed, rounding<T>));

    kernels<T>().multiply_each(w[0], g[0], v.view().row(0));
    CHECK(matches(v, tabulate(1, size, [&](size_t, size_t i) { return w[0][i] * g[0][i]; }), 0));
  });
}

TEST_CASE_TEMPLATE("Adam's steps are Kingma and Ba's, for gradients of any size", T, float,
                   double) {
  on_every_target([] {
    constexpr size_t size = 48;
    Matrix<T> w = random_matrix<T>(1, size, 1);
    Matrix<T> moments(2, size);
    Values m(size);
    Values v(size);
    for (int t = 1; t <= 5; ++t) {
      const T decay = t > 3 ? 0.25 : 0;
      const double m_share = 1 - std::pow(0.9, t);
      const double v_share = 1 - std::pow(0.999, t);
      Matrix<T> gradient = random_matrix<T>(1, size, static_cast<size_t>(t) + 1);
      Values steps(size);
      Values moved = flat(w);
      for (size_t i = 0; i < size; ++i) {
        gradient[0][i] *= i == 0 ? 0 : static_cast<T>(std::pow(3.0, static_cast<double>(i) - 24));
        const double g = gradient[0][i] + decay * w[0][i];
        m[i] = 0.9 * m[i] + 0.1 * g;
        v[i] = 0.999 * v[i] + 0.001 * g * g;
        steps[i] = -0.5 * (m[i] / m_share) / (std::sqrt(v[i] / v_share) + 1e-8);
        moved[i] += steps[i];
      }
      kernels<T>().adam_step(
          {w.view().row(0), gradient[0], 0.5, decay},
          {moments[0], moments[1], static_cast<T>(1 / m_share), static_cast<T>(1 / v_share), true});
      CHECK(matches(gradient, steps, rounding<T>));
      CHECK(matches(w, moved, rounding<T>));
    }
  });
}

}  // namespace
}  // namespace mlpsweep::test
