#include "mlpsweep/net/input_stage.hpp"

#include <algorithm>
#include <numeric>

namespace mlpsweep {

template <class T>
InputStage<T>::InputStage(const Net<T>& net, size_t most_rows)
    : net_(net),
      owners_(net.architecture.inputs),
      per_input_(net.layers.front().inputs),
      ungated_(per_input_.size(), most_rows),
      scratch_(per_input_.size(), most_rows),
      turned_deltas_(net.layers.front().outputs, most_rows),
      outputs_(most_rows, per_input_.size()) {
  std::iota(owners_.begin(), owners_.end(), 0);
  for (const std::int32_t input : net.architecture.embedded)
    owners_.insert(owners_.end(), mixture_count, static_cast<size_t>(input));
}

template <class T>
View<const T> InputStage<T>::forward(const T* parameters, View<const T> inputs) {
  View<T> values = ungated_.view().left(inputs.rows);
  kernels_.transpose(inputs, values);
  for (size_t e = 0; const std::int32_t input : net_.architecture.embedded) {
    kernels_.embed(parameters + net_.waves_at + e * wave_weights, values[input],
                   mixtures(values, e));
    ++e;
  }
  if (net_.architecture.gated) {
    for (size_t i = 0; i < owners_.size(); ++i)
      per_input_[i] = parameters[net_.gates_at + owners_[i]];
    kernels_.scale_rows(values, per_input_.data(), scratch_.view());
    values = scratch_.view().left(inputs.rows);
  }
  kernels_.transpose(values, outputs_.view());
  return outputs_.view().top(inputs.rows);
}

// The loss's derivative by each of the first layer's inputs. Without gates, only the mixtures' are
// needed.
template <class T>
View<T> InputStage<T>::find_errors(const T* parameters, View<const T> deltas) {
  const Layer& first = net_.layers.front();
  const View<const T> weights = first.weights(parameters);
  Strided<T> by_input = Strided<T>::transposed(weights);
  if (!first.is_turned) {
    by_input = Strided<T>::plain(weights);
    kernels_.transpose(deltas, turned_deltas_.view());
    deltas = turned_deltas_.view().left(deltas.rows);
  }
  const size_t skipped = net_.architecture.gated ? 0 : net_.architecture.inputs;
  by_input.data += skipped * by_input.row_step;
  const View<T> errors = scratch_.view().left(deltas.columns);
  kernels_.multiply({errors.slice(skipped, errors.rows - skipped), by_input, deltas});
  return errors;
}

template <class T>
void InputStage<T>::add_gradient(const T* parameters, View<const T> deltas, T scale, bool replace,
                                 T* gradient) {
  if (replace) std::fill(gradient + net_.gates_at, gradient + net_.labels_at, T{0});
  const bool gated = net_.architecture.gated;
  const View<T> errors = find_errors(parameters, deltas);
  if (gated) {
    kernels_.row_dots(errors, ungated_.view(), per_input_.data());
    for (size_t i = 0; i < owners_.size(); ++i)
      gradient[net_.gates_at + owners_[i]] += scale * per_input_[i];
  }
  for (size_t e = 0; const std::int32_t input : net_.architecture.embedded) {
    const size_t at = net_.waves_at + e * wave_weights;
    const T gate = gated ? parameters[net_.gates_at + input] : 1;
    kernels_.add_wave_gradient(parameters + at, ungated_[input], mixtures(errors, e), scale * gate,
                               gradient + at);
    ++e;
  }
}

template class InputStage<float>;
template class InputStage<double>;

}  // namespace mlpsweep
