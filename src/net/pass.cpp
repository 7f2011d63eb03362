#include "mlpsweep/net/pass.hpp"

namespace mlpsweep {
namespace {

// Up to this many rows or outputs, dot products cost less than a transpose and one product.
constexpr size_t few = 2;

}  // namespace

template <class T>
Pass<T>::Pass(const Net<T>& net, size_t most_rows)
    : net_(net),
      layers_(net.layers),
      is_narrow_(net.architecture.is_narrow),
      activation_(net.architecture.activation),
      output_(net.architecture.output),
      hidden_(layers_.size() - 1),
      deltas_(layers_.size()) {
  if (net.architecture.has_input_stage()) stage_.emplace(net, most_rows);
  const std::vector<size_t>& widths = net.architecture.hidden;
  size_t turned_size = 0;
  for (size_t l = 1; l < widths.size(); ++l)
    turned_size = std::max(turned_size, widths[l] * stride_for<T>(widths[l - 1]));
  const Layer& top = layers_.back();
  const bool many = most_rows > few;
  // One allocation for all, since a tiny unit would otherwise spend its time in malloc.
  const auto for_each_matrix = [&](auto visit) {
    const auto visit_values = [&](View<T>& matrix, const Layer& layer) {
      layer.is_turned ? visit(matrix, layer.outputs, most_rows)
                      : visit(matrix, most_rows, layer.outputs);
    };
    for (size_t l = 0; l < hidden_.size(); ++l) visit_values(hidden_[l], layers_[l]);
    for (size_t l = 0; l < deltas_.size(); ++l) visit_values(deltas_[l], layers_[l]);
    visit_values(outputs_, top);
    visit_values(targets_, top);
    visit(turned_inputs_,
          is_narrow_                  ? layers_.front().inputs
          : many && top.outputs > few ? top.inputs
                                      : 0,
          most_rows);
    visit(turned_weights_, many && turned_size > 0 ? 1 : 0, turned_size);
    visit(spare_row_, 1, top.inputs);
  };
  size_t size = 0;
  for_each_matrix(
      [&](View<T>&, size_t rows, size_t columns) { size += rows * stride_for<T>(columns); });
  storage_.resize(size);
  T* next = storage_.data();
  for_each_matrix([&](View<T>& matrix, size_t rows, size_t columns) {
    matrix = {next, rows, columns, stride_for<T>(columns)};
    next += rows * matrix.stride;
  });
}

// Calls visit(label, neuron, that neuron's value for the label's row) for each label of each row.
template <class T>
template <class Visit>
void Pass<T>::for_each_label(View<T> first_layer, Visit visit) const {
  const Layer& first = layers_.front();
  for (size_t row = 0; row < rows_.count(); ++row) {
    for (const std::int32_t label : rows_.labels.row(row)) {
      if (label < 0) continue;
      if (first.is_turned) {
        for (size_t j = 0; j < first.outputs; ++j) visit(label, j, first_layer[j][row]);
      } else {
        for (size_t j = 0; j < first.outputs; ++j) visit(label, j, first_layer[row][j]);
      }
    }
  }
}

// A layer's net inputs; for a turned layer, all but the biases.
template <class T>
void Pass<T>::weigh_inputs(size_t layer, const T* parameters, View<T> result) {
  const Layer& at = layers_[layer];
  const View<const T> from = inputs(layer);
  const View<const T> weights = at.weights(parameters);
  if (is_narrow_ && layer > 0) {
    kernels_.multiply({result, Strided<T>::plain(weights), from});
  } else if (!at.is_turned) {
    const View<const T> start = at.has_biases ? at.biases(parameters) : rows_.offsets;
    kernels_.multiply({result, Strided<T>::plain(from), weights, 1, start});
  } else if (from.rows <= few) {
    for (size_t row = 0; row < from.rows; ++row) {
      kernels_.dots(weights, from[row], result.data + row, result.stride);
    }
  } else if (at.outputs <= few) {
    for (size_t k = 0; k < at.outputs; ++k) kernels_.dots(from, weights[k], result[k], 1);
  } else {
    kernels_.transpose(from, turned_inputs_);
    kernels_.multiply({result, Strided<T>::plain(weights), turned_inputs_.left(from.rows)});
  }
  if (layer > 0 || net_.architecture.labels == 0) return;
  for_each_label(result, [table = net_.label_weights(parameters)](size_t label, size_t j, T& sum) {
    sum += table[label][j];
  });
}

template <class T>
void Pass<T>::forward_hidden(const T* parameters, size_t first) {
  for (size_t layer = first; layer < hidden_.size(); ++layer) {
    const View<T> values = in_use(layer, hidden_[layer]);
    weigh_inputs(layer, parameters, values);
    if (is_narrow_) {
      kernels_.activate_turned(activation_, parameters + layers_[layer].biases_at, values);
    } else {
      kernels_.activate(activation_, values);
    }
    if (!masks_.empty()) apply_mask(layer, values, masks_[layer].outputs);
  }
}

template <class T>
void Pass<T>::apply_mask(size_t layer, View<const T> values, View<T> result) const {
  kernels_.multiply_each(values.data, masks_[layer].factors.data,
                         {result.data, values.rows * values.stride});
}

template <class T>
PassTotals Pass<T>::forward(const T* parameters, const Rows<T>& rows,
                            std::span<const Mask<T>> masks) {
  rows_ = rows;
  masks_ = masks;
  if (stage_) rows_.inputs = stage_->forward(parameters, rows.inputs);
  forward_hidden(parameters, 0);
  const size_t top = layers_.size() - 1;
  const View<T> outputs = outputs_.left(rows.count());
  weigh_inputs(top, parameters, outputs);
  kernels_.transpose(rows.targets, targets_);
  const OutputTotals totals = kernels_.score(
      {output_, outputs, targets_, deltas(top), parameters + layers_[top].biases_at, rows.weights});
  return {.loss = totals.loss, .max_output_delta = totals.largest_delta};
}

// Shibata and Ikeda, Eq. (3), before the slope.
template <class T>
void Pass<T>::pass_down(const T* parameters, size_t layer) {
  if (layer == 0) return;
  const View<const T> weights = layers_[layer].weights(parameters);
  const View<const T> above = deltas(layer);
  const View<T> below = deltas(layer - 1);
  if (is_narrow_) {
    kernels_.multiply({below, Strided<T>::transposed(weights), above});
  } else if (layers_[layer].is_turned) {
    kernels_.multiply({below, Strided<T>::transposed(above), weights});
  } else if (above.rows <= few) {
    for (size_t row = 0; row < above.rows; ++row) kernels_.dots(weights, above[row], below[row], 1);
  } else {
    const View<T> turned{turned_weights_.data, weights.columns, weights.rows, below.stride};
    kernels_.transpose(weights, turned);
    kernels_.multiply({below, Strided<T>::plain(above), turned});
  }
}

template <class T>
void Pass<T>::add_gradient(size_t layer, T scale, bool replace, T* gradient) const {
  const Layer& at = layers_[layer];
  const View<T> weights = at.weights(gradient);
  const View<T> start = replace ? View<T>{} : weights;
  const View<const T> delta = deltas(layer);
  T* biases = gradient + at.biases_at;
  if (is_narrow_) {
    // The first layer's inputs are not turned, so its weights' gradient is a product.
    if (layer == 0) kernels_.multiply({weights, Strided<T>::plain(delta), inputs(0), scale, start});
    return kernels_.add_dot_gradient(
        {delta, layer == 0 ? View<const T>{} : inputs(layer), weights, biases, scale, replace});
  }
  if (replace) std::fill(biases, gradient + at.end, T{0});
  if (at.is_turned) {
    kernels_.add_row_sums(delta, scale, biases);
    kernels_.multiply({weights, Strided<T>::plain(delta), inputs(layer), scale, start});
  } else {
    if (at.has_biases) kernels_.add_column_sums(delta, scale, biases);
    kernels_.multiply({weights, Strided<T>::transposed(inputs(layer)), delta, scale, start});
  }
  if (layer > 0 || net_.architecture.labels == 0) return;
  for_each_label(deltas(0),
                 [=, table = net_.label_weights(gradient)](size_t label, size_t j, T value) {
                   table[label][j] += scale * value;
                 });
}

template <class T>
PassTotals Pass<T>::descend(T* parameters, const Rows<T>& row, std::span<const LayerRates> rates,
                            const RowTurn<T>& turn) {
  rows_.inputs = row.inputs;
  masks_ = {};
  forward_hidden(parameters, turn.was_announced ? 1 : 0);
  const size_t top = layers_.size() - 1;
  const OutputTotals totals =
      kernels_.step_row({.activation = output_,
                         .weights = layers_[top].weights(parameters),
                         .biases = parameters + layers_[top].biases_at,
                         .inputs = inputs(top).data,
                         .targets = row.targets.data,
                         .row_weight = row.weight(0),
                         .weight_rate = static_cast<T>(rates[top].weights),
                         .bias_rate = static_cast<T>(rates[top].biases),
                         .reversed = turn.reversed,
                         .outputs = outputs_.data,
                         .deltas = deltas_[top].data,
                         .spread_targets = targets_.data,
                         .input_errors = top == 0 ? spare_row_.data : deltas_[top - 1].data});
  // Shibata and Ikeda, Eq. (1).
  const double max_hidden_delta = backward_hidden(parameters, [&](size_t layer) {
    const Layer& at = layers_[layer];
    const T* from = inputs(layer).data;
    const T* next = layer == 0 ? turn.next_inputs : nullptr;
    // In the span of the rows the inputs form a triangular matrix, so a row ends in zeros that can
    // be skipped.
    size_t used = at.inputs;
    while (next != nullptr && used > 0 && from[used - 1] == 0 && next[used - 1] == 0) --used;
    kernels_.step_hidden({.weights = at.weights(parameters).top(used),
                          .biases = at.has_biases ? parameters + at.biases_at : nullptr,
                          .inputs = from,
                          .deltas = deltas_[layer].data,
                          .weight_rate = static_cast<T>(rates[layer].weights),
                          .bias_rate = static_cast<T>(rates[layer].biases),
                          .next_inputs = next,
                          .next_outputs = hidden_[layer].data,
                          .activation = activation_});
  });
  return {totals.loss, max_hidden_delta, totals.largest_delta};
}

template <class T>
View<const T> Pass<T>::net_inputs(size_t layer, const T* parameters) {
  const Layer& at = layers_[layer];
  const View<T> result = deltas(layer);
  weigh_inputs(layer, parameters, result);
  for (size_t k = 0; at.is_turned && k < at.outputs; ++k) {
    for (T& value : result.row(k)) value += parameters[at.biases_at + k];
  }
  return result;
}

template class Pass<float>;
template class Pass<double>;

}  // namespace mlpsweep
