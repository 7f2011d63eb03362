#include "jacobian.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace mlpsweep {

template <class T>
Jacobian<T>::Jacobian(const Net<T>& net) : net_(net) {
  places_.reserve(net.architecture.weight_count());
  for (const Layer& layer : net.layers) {
    starts_.push_back(places_.size());
    const size_t inputs = layer.inputs + (layer.has_biases ? 1 : 0);
    const auto add = [&](size_t i, size_t j) {
      places_.push_back(i < layer.inputs ? layer.place(i, j) : layer.biases_at + j);
    };
    for (size_t outer = 0; outer < (layer.is_output ? layer.outputs : inputs); ++outer) {
      for (size_t inner = 0; inner < (layer.is_output ? inputs : layer.outputs); ++inner)
        layer.is_output ? add(inner, outer) : add(outer, inner);
    }
  }
}

template <class T>
bool Jacobian<T>::is_bias(size_t column) const {
  return std::ranges::any_of(net_.layers, [at = places_[column]](const Layer& layer) {
    return layer.biases_at <= at && at < layer.end;
  });
}

// The kernel writes a little past its columns, so a row is filled from left to right.
template <class T>
void Jacobian<T>::fill_layer(size_t layer, View<const T> inputs, View<const T> deltas,
                             View<T> result) const {
  static constexpr T one = 1;
  kernels_.outer_rows(inputs, deltas, result, starts_[layer]);
  if (!net_.layers[layer].has_biases) return;
  kernels_.outer_rows({&one, inputs.rows, 1, 0}, deltas, result,
                      starts_[layer] + inputs.columns * deltas.columns);
}

template <class T>
void Jacobian<T>::fill_output(View<const T> inputs, View<const T> factors, size_t first,
                              View<T> result) const {
  kernels_.outer_rows(factors, inputs, result, first);
  for (size_t row = 0; row < inputs.rows; ++row)
    result[row][first + inputs.columns] = factors[row][0];
}

// Runs backprop with the chosen output's slope as its delta, and 0 for the other outputs.
template <class T>
void Jacobian<T>::fill(Pass<T>& pass, const Rows<T>& rows, size_t output, View<T> result) const {
  const size_t top = net_.layers.size() - 1;
  const View<T> seeds = pass.deltas(top);
  set_to_zero(seeds);
  for (size_t row = 0; row < rows.count(); ++row) seeds[output][row] = std::sqrt(rows.weight(row));
  kernels_.apply_slope(net_.architecture.output, pass.outputs().slice(output, 1),
                       seeds.slice(output, 1));
  pass.backward(net_.parameters.data(), [](size_t) {});

  set_to_zero(result);
  for (size_t layer = 0; layer < top; ++layer)
    fill_layer(layer, pass.inputs(layer), pass.deltas(layer), result);
  const View<const T> inputs = pass.inputs(top);
  fill_output(inputs, {seeds[output], rows.count(), 1, 1},
              starts_[top] + output * (inputs.columns + 1), result);
}

template <class T>
void Jacobian<T>::fill_factors(Pass<T>& pass, const Rows<T>& rows, View<T> result) const {
  const View<T> slopes = pass.deltas(0);
  std::array<T, block_rows> roots{};
  for (size_t row = 0; row < rows.count(); ++row) {
    roots[row] = rows.weights == nullptr ? 1 : std::sqrt(rows.weight(row));
    std::ranges::fill(slopes.row(row), roots[row]);
  }
  kernels_.apply_slope(net_.architecture.activation, pass.inputs(1), slopes);
  fill_layer(0, pass.inputs(0), slopes, result);
  fill_output(pass.inputs(1), {roots.data(), rows.count(), 1, 1}, starts_[1], result);
}

template class Jacobian<float>;
template class Jacobian<double>;

}  // namespace mlpsweep
