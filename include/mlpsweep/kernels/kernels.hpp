#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "mlpsweep/base/matrix.hpp"

// The SIMD kernels. Unless a parameter says otherwise, its rows start on a cache line and are
// padded with zeros (matrix.hpp), and kernels leave that padding zero.
namespace mlpsweep {

// Raise it when the order of any sum changes, so that results from before can be told apart.
inline constexpr int kernel_revision = 2;

enum class Activation { logistic, symmetric, tanh, relu, linear, softmax };
constexpr auto names(Activation) {
  return std::to_array<std::string_view>(
      {"logistic", "symmetric", "tanh", "relu", "linear", "softmax"});
}

// A matrix that is read one value at a time, so it needs no alignment and transposes for free.
template <class T>
struct Strided {
  const T* data;
  size_t row_step;
  size_t column_step;

  static Strided plain(View<const T> matrix) { return {matrix.data, matrix.stride, 1}; }
  static Strided transposed(View<const T> matrix) { return {matrix.data, 1, matrix.stride}; }
};

// result = start + scale * left * right
template <class T>
struct Product {
  View<T> result;
  Strided<T> left;
  View<const T> right;
  T scale = 1;
  View<const T> start{};  // None, `result` itself, or any matrix: with stride 0, one repeated row.
};

// A layer of outputs for several rows of data: one row for each output, one lane for each data row.
template <class T>
struct OutputBlock {
  Activation activation;
  View<T> outputs;  // Net inputs on entry.
  View<const T> targets;
  View<T> deltas;                  // The loss's derivative by each net input.
  const T* biases = nullptr;       // Still to be added, one for each output.
  const T* row_weights = nullptr;  // Unaligned, and readable for a line past its end.
};

struct OutputTotals {
  double loss = 0;  // Summed over rows.
  double largest_delta = 0;
};

// Forward, delta, backward and update of the output layer for one row of data.
template <class T>
struct RowStep {
  Activation activation;
  View<T> weights;  // outputs x inputs
  T* biases;
  const T* inputs;
  const T* targets;
  T row_weight;
  T weight_rate;
  T bias_rate;
  bool reversed;  // Visit the outputs last to first.
  T* outputs;     // Scratch, here and in the next two: a line for each output.
  T* deltas;
  T* spread_targets;
  T* input_errors;  // Receives weights' * deltas, from the weights before the step.
};

// A hidden layer's update for one row of data. In the same pass over the weights, it can find the
// next row's outputs.
template <class T>
struct HiddenStep {
  View<T> weights;  // inputs x outputs
  T* biases;        // Or none.
  const T* inputs;
  const T* deltas;
  T weight_rate;
  T bias_rate;
  const T* next_inputs;  // Or none.
  T* next_outputs;
  Activation activation;
};

// The gradient of a layer with few inputs, from matrices that have a lane for each row of data.
template <class T>
struct DotGradient {
  View<const T> deltas;  // outputs x rows
  View<const T> inputs;  // inputs x rows; or none, to find only the biases' gradient.
  View<T> weights;       // outputs x inputs
  T* biases;
  T scale;
  bool replace;  // Or else add.
};

// A stretch of parameters with their gradient. `decay * weight` is added to each gradient first.
template <class T>
struct Descent {
  std::span<T> weights;
  T* gradient;
  T rate;
  T decay;
};

inline constexpr double adam_beta1 = 0.9;
inline constexpr double adam_beta2 = 0.999;
inline constexpr double adam_epsilon = 1e-8;

template <class T>
struct AdamState {
  T* mean;
  T* square;
  T mean_correction;    // 1 / (1 - beta1^t)
  T square_correction;  // 1 / (1 - beta2^t)
  bool keeps_step;      // In place of the gradient.
  T square_share = static_cast<T>(1 - adam_beta2);
  T shrinkage = 0;  // The share of each weight that the step also takes away.
};

// One input's periodic embedding mixes waves sin(2 pi (frequency x + phase)) linearly. Its weights
// are the frequencies, then the phases, then the waves' shares in each mixture.
inline constexpr size_t wave_count = 16;
inline constexpr size_t mixture_count = 3;
inline constexpr size_t phases_at = wave_count;
inline constexpr size_t mixing_at = 2 * wave_count;
inline constexpr size_t wave_weights = mixing_at + mixture_count * wave_count;

inline constexpr size_t least_scaled_numbers = padded<double>(1);

template <class T>
struct Kernels {
  // Products.
  void (*multiply)(const Product<T>& product);
  // result[i * step] = matrix[i] . vector
  void (*dots)(const View<const T>& matrix, const T* vector, T* result, size_t step);
  // Adds rows' * rows to the upper triangle of `gram`.
  void (*add_gram)(const View<const T>& rows, const View<T>& gram);
  // Solves (A + diag(damping)) x = b; false unless that sum is positive definite. `system` is A's
  // upper triangle with b as a last column, and `work` has its shape.
  bool (*solve)(const View<const T>& system, const T* damping, const View<T>& work, T* x);

  // Moving values.
  void (*transpose)(const View<const T>& source, const View<T>& result);
  // Copies the first result.rows of `rows`, and starts to fetch the others.
  void (*gather)(const View<const T>& source, std::span<const std::uint32_t> rows,
                 const View<T>& result);
  // result[i] = (x - centre) / spread, where x is source[rows[i]] held between `low` and `high`, or
  // `fill` for a NaN. The rows of `scaling` are fill, low, high, centre and spread. Nothing need be
  // aligned or padded, but there must be at least `least_scaled_numbers` columns.
  void (*scale_numbers)(const View<const double>& source, std::span<const std::uint32_t> rows,
                        const View<const double>& scaling, const View<T>& result);
  // result[r][first + i * right.columns + j] = left[r][i] * right[r][j]. `right` need not be
  // aligned. It reads, and writes zeros for, up to a line past each row's end.
  void (*outer_rows)(const View<const T>& left, const View<const T>& right, const View<T>& result,
                     size_t first);

  // Layers.
  void (*activate)(Activation activation, const View<T>& values);
  // Multiplies `errors` by the slope at `outputs`. Returns the largest magnitude.
  T (*apply_slope)(Activation activation, const View<const T>& outputs, const View<T>& errors);
  OutputTotals (*score)(const OutputBlock<T>& block);
  OutputTotals (*step_row)(const RowStep<T>& step);
  void (*step_hidden)(const HiddenStep<T>& step);
  void (*add_row_sums)(const View<const T>& matrix, T scale, T* sums);
  void (*add_column_sums)(const View<const T>& matrix, T scale, T* sums);

  // Narrow layers, embeddings and gates. Here each row of data is a column.
  // values[j] = f(values[j] + biases[j])
  void (*activate_turned)(Activation activation, const T* biases, const View<T>& values);
  void (*add_dot_gradient)(const DotGradient<T>& gradient);
  // The padding of `mixtures` gets the values for an input of 0.
  void (*embed)(const T* waves, const T* inputs, const View<T>& mixtures);
  void (*add_wave_gradient)(const T* waves, const T* inputs, const View<const T>& mixture_errors,
                            T scale, T* gradient);
  // result[i] = factors[i] * source[i]
  void (*scale_rows)(const View<const T>& source, const T* factors, const View<T>& result);
  // result[i] = left[i] . right[i]
  void (*row_dots)(const View<const T>& left, const View<const T>& right, T* result);
  // Moves each value towards zero, and no further.
  void (*pull_to_zero)(std::span<T> values, T distance);

  // Whole vectors of parameters.
  T (*largest)(const View<const T>& matrix);
  // result = a x + b y
  void (*combine)(T a, const T* x, T b, const T* y, std::span<T> result);
  void (*multiply_each)(const T* x, const T* y, std::span<T> result);
  // velocity = momentum * velocity - rate * gradient, then weights += velocity.
  void (*momentum_step)(const Descent<T>& descent, T momentum, T* velocity);
  void (*adam_step)(const Descent<T>& descent, const AdamState<T>& state);
};

// For the best instruction set that this CPU has, chosen when the program runs.
template <class T>
const Kernels<T>& kernels();

}  // namespace mlpsweep
