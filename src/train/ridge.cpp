// Ridge regression (Hoerl and Kennard 1970): the linear net that minimises squared error with
// decay, found directly. Centring the rows takes the biases out of the problem, so they are not
// decayed.
#include <algorithm>

#include "mlpsweep/base/error.hpp"
#include "mlpsweep/kernels/blas.hpp"
#include "mlpsweep/kernels/cholesky.hpp"
#include "objective.hpp"

namespace mlpsweep {
namespace {

// A Gram matrix loses twice the digits that its rows would. Solving again for what the first answer
// leaves, as measured on the rows themselves, wins them back.
constexpr int ridge_solves = 3;

// The training rows less their weighted means, each times the root of its weight, in float64.
template <class T>
class CentredRows {
 public:
  explicit CentredRows(const Training<T>& training)
      : training_(training),
        input_means_(means_of(&Rows<T>::inputs, training.net.architecture.inputs)),
        target_means_(means_of(&Rows<T>::targets, training.net.architecture.outputs)) {}

  const std::vector<double>& input_means() const { return input_means_; }
  const std::vector<double>& target_means() const { return target_means_; }

  // Calls visit(inputs, targets) for each block. If `inputs` and `targets` have room for all rows,
  // they are left holding them.
  template <class Visit>
  void for_each_block(View<double> inputs, View<double> targets, Visit visit) const {
    training_.rows.for_each_block([&](const Rows<T>& rows, size_t first) {
      check_interrupt(training_.interrupt);
      const size_t place = inputs.rows == training_.rows.count() ? first : 0;
      centre(rows, rows.inputs, input_means_, inputs.slice(place, rows.count()));
      centre(rows, rows.targets, target_means_, targets.slice(place, rows.count()));
      visit(inputs.slice(place, rows.count()), targets.slice(place, rows.count()));
    });
  }

 private:
  // A running mean, which is exact for a constant column.
  std::vector<double> means_of(View<const T> Rows<T>::*part, size_t columns) const {
    std::vector<double> means(columns);
    double total = 0;
    training_.rows.for_each_block([&](const Rows<T>& rows, size_t) {
      for (size_t row = 0; row < rows.count(); ++row) {
        total += rows.weight(row);
        const double share = rows.weight(row) / total;
        const T* values = (rows.*part)[row];
        for (size_t i = 0; i < columns; ++i) means[i] += share * (values[i] - means[i]);
      }
    });
    return means;
  }

  static void centre(const Rows<T>& rows, View<const T> values, const std::vector<double>& means,
                     View<double> result) {
    for (size_t row = 0; row < rows.count(); ++row) {
      const double root = std::sqrt(double{rows.weight(row)});
      for (size_t i = 0; i < means.size(); ++i) result[row][i] = root * (values[row][i] - means[i]);
    }
  }

  const Training<T>& training_;
  std::vector<double> input_means_;
  std::vector<double> target_means_;
};

// Collinear columns with little or no decay make the system singular. So at least a sliver of each
// diagonal entry is added to it, and the later solves undo the effect. Returns nothing if the
// matrix has overflowed.
std::optional<Cholesky> factor_gram(View<const double> gram, double penalty) {
  std::vector<double> shift(gram.rows);
  for (const double sliver : {1e-12, 1e-10, 1e-8}) {
    for (size_t i = 0; i < shift.size(); ++i)
      shift[i] = gram[i][i] > 0 || penalty > 0 ? std::max(penalty, sliver * gram[i][i]) : 1;
    if (std::optional<Cholesky> factor = Cholesky::of(gram, shift)) return factor;
  }
  return std::nullopt;
}

// result = targets' - weights inputs', with one row for each output.
void find_residuals(View<const double> inputs, View<const double> targets,
                    View<const double> weights, View<double> result) {
  for (size_t k = 0; k < weights.rows; ++k) {
    kernels<double>().dots(inputs, weights[k], result[k], 1);
    for (size_t row = 0; row < inputs.rows; ++row)
      result[k][row] = targets[row][k] - result[k][row];
  }
}

// to += scale * from
void add_scaled(double scale, const Matrix<double>& from, Matrix<double>& to) {
  kernels<double>().combine(1, to[0], scale, from[0], {to[0], to.rows() * to.stride()});
}

// (X'X + penalty I) w = X't, a block of rows at a time.
template <class T>
bool solve_by_inputs(const CentredRows<T>& rows, double penalty, Matrix<double>& weights) {
  const Kernels<double>& math = kernels<double>();
  Matrix<double> inputs(block_rows, weights.columns());
  Matrix<double> targets(block_rows, weights.rows());
  Matrix<double> gram(weights.columns(), weights.columns());
  rows.for_each_block(inputs.view(), targets.view(),
                      [&](View<double> x, View<double>) { math.add_gram(x, gram.view()); });
  const std::optional<Cholesky> factor = factor_gram(gram.view(), penalty);
  Matrix<double> residuals(weights.rows(), block_rows);
  for (int solve = 0; factor && solve < ridge_solves; ++solve) {
    Matrix<double> change(weights.rows(), weights.columns());
    rows.for_each_block(inputs.view(), targets.view(), [&](View<double> x, View<double> t) {
      find_residuals(x, t, weights.view(), residuals.view());
      math.multiply({change.view(), Strided<double>::plain(residuals.view()), x, 1, change.view()});
    });
    add_scaled(-penalty, weights, change);
    factor->solve(change.view());
    add_scaled(1, change, weights);
  }
  return factor.has_value();
}

// (XX' + penalty I) a = t, and w = X'a.
template <class T>
bool solve_by_rows(const CentredRows<T>& rows, size_t count, double penalty,
                   Matrix<double>& weights) {
  Matrix<double> inputs(count, weights.columns());
  Matrix<double> targets(count, weights.rows());
  rows.for_each_block(inputs.view(), targets.view(), [](View<double>, View<double>) {});
  const std::optional<Cholesky> factor =
      factor_gram(blas::multiply_by_transpose(inputs.view(), inputs.view()).view(), penalty);
  Matrix<double> shares(weights.rows(), count);
  Matrix<double> change(weights.rows(), count);
  for (int solve = 0; factor && solve < ridge_solves; ++solve) {
    find_residuals(inputs.view(), targets.view(), weights.view(), change.view());
    add_scaled(-penalty, shares, change);
    factor->solve(change.view());
    add_scaled(1, change, shares);
    kernels<double>().multiply(
        {weights.view(), Strided<double>::plain(change.view()), inputs.view(), 1, weights.view()});
  }
  return factor.has_value();
}

template <class T>
class Ridge final : public Trainer<T> {
 public:
  explicit Ridge(const Training<T>& training) : training_(training) {}

  EpochReport<T> run_epoch() override {
    Net<T>& net = training_.net;
    const Layer& layer = net.layers.front();
    const CentredRows<T> rows(training_);
    const size_t count = training_.rows.count();
    const double penalty = training_.options.decay * static_cast<double>(count);
    Matrix<double> weights(layer.outputs, layer.inputs);
    if (!(count < layer.inputs ? solve_by_rows(rows, count, penalty, weights)
                               : solve_by_inputs(rows, penalty, weights)))
      return {.refusal = Stop::diverged};

    for (size_t k = 0; k < layer.outputs; ++k) {
      double bias = rows.target_means()[k];
      for (size_t i = 0; i < layer.inputs; ++i) {
        bias -= weights[k][i] * rows.input_means()[i];
        net.parameters[layer.place(i, k)] = static_cast<T>(weights[k][i]);
      }
      net.parameters[layer.biases_at + k] = static_cast<T>(bias);
    }
    return {Objective<T>(training_).evaluate(net.parameters.data()).totals};
  }

 private:
  Training<T> training_;
};

Cost ridge_cost(const Architecture& net, size_t rows, const TrainerOptions&) {
  const auto size = static_cast<double>(std::min(rows, net.inputs));
  const double table = static_cast<double>(rows) * static_cast<double>(net.inputs);
  const double held = rows < net.inputs ? table : block_rows * size;
  // Values are counted in the run's precision, so each of these in float64 may be two.
  return {.operations =
              table * (size / 2 + 8 * static_cast<double>(net.outputs)) + size * size * size / 6,
          .values = 2 * (2 * size * size + held)};
}

void check_ridge(const Architecture& net, size_t, const TrainerOptions&) {
  if (net.output != Activation::linear)
    throw InputError("trainer = ridge solves a linear problem, so it needs output = linear");
}

}  // namespace

extern constinit const TrainerKind ridge_trainer{
    .name = "ridge",
    .takes = {.hidden_layers = false, .epochs = false},
    .softmax = Softmax::allowed,  // So that check_ridge() is the one to say what it needs.
    .cost = ridge_cost,
    .check = check_ridge,
    .make_float = make_trainer<Ridge, float>,
    .make_double = make_trainer<Ridge, double>};

}  // namespace mlpsweep
