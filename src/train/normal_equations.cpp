#include "normal_equations.hpp"

#include <algorithm>
#include <cmath>

namespace mlpsweep {
namespace {

// The factored form's row: the hidden layer's weights, then one output's.
size_t factor_count(const Architecture& net) {
  return net.weight_count() - (net.outputs - 1) * (net.hidden.front() + 1);
}

template <class T>
void clear(View<T> matrix) {
  std::fill_n(matrix.data, matrix.rows * matrix.stride, T{0});
}

}  // namespace

template <class T>
auto NormalEquations<T>::form_for(const Architecture& net, size_t rows, double decay) -> Form {
  if (decay == 0 && rows * net.outputs < net.weight_count()) return Form::dual;
  return net.hidden_layers() == 1 && net.output == Activation::linear ? Form::factored
                                                                      : Form::plain;
}

template <class T>
Cost NormalEquations<T>::cost(const Architecture& net, size_t rows, double decay) {
  const Form form = form_for(net, rows, decay);
  const auto weights = static_cast<double>(net.weight_count());
  const auto residuals = static_cast<double>(rows * net.outputs);
  const double size = form == Form::dual ? residuals : weights;
  const double gram = form == Form::factored ? std::pow(static_cast<double>(factor_count(net)), 2) *
                                                   static_cast<double>(rows)
                                             : size * weights * residuals;
  const double jacobian = weights * (form == Form::dual ? 2 * residuals : double{block_rows});
  return {.operations = gram / 2 + std::pow(size, 3) / 3 + 4 * weights * static_cast<double>(rows),
          .values = 3 * size * size + jacobian};
}

template <class T>
NormalEquations<T>::NormalEquations(const Training<T>& training)
    : on_(training),
      form_(form_for(training.net.architecture, training.rows.count(), training.options.decay)) {
  const auto decay = static_cast<T>(on_.options.decay * static_cast<double>(on_.rows.count()));
  for (const Layer& layer : on_.net.layers) {
    starts_.push_back(places_.size());
    const size_t inputs = layer.inputs + (layer.has_biases ? 1 : 0);
    for (size_t n = 0; n < inputs * layer.outputs; ++n) {
      const size_t i = layer.is_output ? n % inputs : n / layer.outputs;
      const size_t j = layer.is_output ? n / inputs : n % layer.outputs;
      places_.push_back(i < layer.inputs ? layer.place(i, j) : layer.biases_at + j);
      decays_.push_back(i < layer.inputs ? decay : 0);
    }
  }

  const size_t residuals = on_.rows.count() * on_.net.architecture.outputs;
  const size_t block = std::min(on_.rows.count(), block_rows);
  const size_t size = form_ == Form::dual ? residuals : places_.size();
  const size_t width =
      form_ == Form::factored ? factor_count(on_.net.architecture) : places_.size();
  rows_ = Matrix<T>(form_ == Form::dual ? residuals : block, width + padded<T>(1));
  if (form_ == Form::factored) {
    const Architecture& net = on_.net.architecture;
    factor_gram_ = Matrix<T>(width, width + padded<T>(1));
    repeated_ = Matrix<T>(net.outputs, starts_[1]);
    overlap_ = Matrix<T>(net.hidden.front(), starts_[1]);
    turned_ = Matrix<T>(starts_[1], net.outputs);
  }
  if (form_ == Form::dual) turned_ = Matrix<T>(width, residuals);
  system_ = Matrix<T>(size, size + padded<T>(1));
  work_ = Matrix<T>(size, size + 1);
  row_factors_ = Matrix<T>(block, 1);
  diagonal_.resize(size);
  solution_.resize(padded<T>(size));
  dual_step_.resize(padded<T>(places_.size()));
}

template <class T>
void NormalEquations<T>::begin() {
  clear(form_ == Form::factored ? factor_gram_.view() : system_.view());
}

// The kernel writes a little past its columns, so callers fill a row from left to right.
template <class T>
void NormalEquations<T>::fill_layer(size_t layer, View<const T> inputs, View<const T> deltas,
                                    View<T> result) const {
  static constexpr T one = 1;
  kernels_.outer_rows(inputs, deltas, result, starts_[layer]);
  if (!on_.net.layers[layer].has_biases) return;
  kernels_.outer_rows({&one, inputs.rows, 1, 0}, deltas, result,
                      starts_[layer] + inputs.columns * deltas.columns);
}

template <class T>
void NormalEquations<T>::fill_output(View<const T> inputs, View<const T> factors, size_t first,
                                     View<T> result) const {
  kernels_.outer_rows(factors, inputs, result, first);
  for (size_t row = 0; row < inputs.rows; ++row)
    result[row][first + inputs.columns] = factors[row][0];
}

// One output's rows of J: backprop from that output's slope alone. A row's weight enters as its
// root.
template <class T>
void NormalEquations<T>::fill_jacobian(Pass<T>& pass, const Rows<T>& rows, size_t output,
                                       View<T> result) {
  const size_t top = on_.net.layers.size() - 1;
  const View<T> seeds = pass.deltas(top);
  clear(seeds);
  for (size_t row = 0; row < rows.count(); ++row) seeds[output][row] = std::sqrt(rows.weight(row));
  kernels_.apply_slope(on_.net.architecture.output, pass.outputs().slice(output, 1),
                       seeds.slice(output, 1));
  pass.backward(on_.net.parameters.data(), [](size_t) {});

  clear(result);
  for (size_t layer = 0; layer < top; ++layer)
    fill_layer(layer, pass.inputs(layer), pass.deltas(layer), result);
  const View<const T> inputs = pass.inputs(top);
  fill_output(inputs, {seeds[output], rows.count(), 1, 1},
              starts_[top] + output * (inputs.columns + 1), result);
}

// With linear outputs V h, output k's derivative by the weight from input i to neuron j is
// V[k][j] times x[i] f'[j]. That second factor is the same for every output.
template <class T>
void NormalEquations<T>::fill_factors(Pass<T>& pass, const Rows<T>& rows, View<T> result) {
  const View<T> slopes = pass.deltas(0);
  for (size_t row = 0; row < rows.count(); ++row) {
    row_factors_[row][0] = rows.weights == nullptr ? 1 : std::sqrt(rows.weight(row));
    std::ranges::fill(slopes.row(row), row_factors_[row][0]);
  }
  kernels_.apply_slope(on_.net.architecture.activation, pass.inputs(1), slopes);
  fill_layer(0, pass.inputs(0), slopes, result);
  fill_output(pass.inputs(1), row_factors_.view().top(rows.count()), starts_[1], result);
}

template <class T>
void NormalEquations<T>::add(Pass<T>& pass, const Rows<T>& rows, size_t first_row) {
  const View<T> block = rows_.view().top(rows.count());
  if (form_ == Form::factored) {
    fill_factors(pass, rows, block);
    return kernels_.add_gram(block.left(factor_gram_.rows()),
                             factor_gram_.view().left(factor_gram_.rows()));
  }
  for (size_t k = 0; k < rows.targets.columns; ++k) {
    check_interrupt(on_.interrupt);
    if (form_ == Form::plain) {
      fill_jacobian(pass, rows, k, block);
      kernels_.add_gram(block.left(places_.size()), gram());
      continue;
    }
    const size_t first = k * on_.rows.count() + first_row;
    fill_jacobian(pass, rows, k, rows_.view().slice(first, rows.count()));
    for (size_t row = 0; row < rows.count(); ++row) {
      system_[first + row][system_.rows()] =
          std::sqrt(rows.weight(row)) * (rows.targets[row][k] - pass.outputs()[k][row]);
    }
  }
}

// J'J from the factors' Gram matrix G: G times V'V between hidden weights, G times V between a
// hidden weight and an output weight, and G alone within each output.
template <class T>
void NormalEquations<T>::expand_factors() {
  const View<const T> v = on_.net.layers[1].weights(on_.net.parameters.data());
  const size_t neurons = v.columns;
  const size_t split = starts_[1];
  const size_t span = neurons + 1;
  for (size_t k = 0; k < v.rows; ++k) {
    for (size_t at = 0; at < split; at += neurons) std::copy_n(v[k], neurons, repeated_[k] + at);
  }
  kernels_.multiply({overlap_.view(), Strided<T>::transposed(v), repeated_.view()});
  kernels_.transpose(repeated_.view(), turned_.view());

  for (size_t a = 0, j = 0; a < split; ++a, j = j + 1 == neurons ? 0 : j + 1) {
    const size_t first = a - a % padded<T>(1);
    kernels_.multiply_each(factor_gram_[a] + first, overlap_[j] + first,
                           {system_[a] + first, split - first});
  }
  kernels_.outer_rows(turned_.view(), {factor_gram_[0] + split, split, span, factor_gram_.stride()},
                      system_.view(), split);
  for (size_t first = split; first < system_.rows(); first += span) {
    for (size_t m = 0; m < span; ++m)
      std::copy_n(factor_gram_[split + m] + split, span, system_[first + m] + first);
  }
}

template <class T>
void NormalEquations<T>::finish(const T* gradient) {
  if (form_ == Form::dual) {
    kernels_.transpose(rows_.view().left(places_.size()), turned_.view());
    return kernels_.add_gram(turned_.view(), gram());
  }
  if (form_ == Form::factored) expand_factors();
  const T half_residuals = static_cast<T>(on_.rows.count() * on_.net.architecture.outputs) / 2;
  for (size_t i = 0; i < places_.size(); ++i)
    system_[i][places_.size()] = -half_residuals * gradient[places_[i]];
}

template <class T>
bool NormalEquations<T>::solve(double damping, T* step) {
  for (size_t i = 0; i < diagonal_.size(); ++i) diagonal_[i] = static_cast<T>(damping) + decays_[i];
  if (!kernels_.solve(system_.view().left(work_.columns()), diagonal_.data(), work_.view(),
                      solution_.data())) {
    return false;
  }
  if (form_ == Form::dual) kernels_.dots(turned_.view(), solution_.data(), dual_step_.data(), 1);
  const Buffer<T>& packed = form_ == Form::dual ? dual_step_ : solution_;
  for (size_t i = 0; i < places_.size(); ++i) step[places_[i]] = packed[i];
  return true;
}

template class NormalEquations<float>;
template class NormalEquations<double>;

}  // namespace mlpsweep
