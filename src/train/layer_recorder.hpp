#pragma once

#include <algorithm>
#include <cmath>

#include "mlpsweep/train/evaluator.hpp"
#include "mlpsweep/train/saturation.hpp"
#include "mlpsweep/train/trace.hpp"

namespace mlpsweep {

// Measures each layer's weights, and its deltas and saturation over the first block of rows.
template <class T>
class LayerRecorder {
 public:
  LayerRecorder(const Training<T>& training, Evaluator<T>& evaluator)
      : net_(training.net),
        rows_(training.rows.slice(0, std::min(block_rows, training.rows.count()))),
        evaluator_(evaluator),
        initial_(net_.parameters),
        moved_(initial_.size()) {}

  double initial_first_squares() const { return squares(0, initial_); }

  void record(int epoch, LayerTraces& traces) {
    SaturationTally<T> saturation(net_.architecture);
    traces.epochs.push_back(epoch);
    kernels_.combine(1, net_.parameters.data(), -1, initial_.data(), moved_);
    evaluator_.total_loss(rows_, [&](Pass<T>& pass, const Rows<T>& block) {
      saturation.add(pass, block.targets);
      pass.backward(net_.parameters.data(), [](size_t) {});
      for (size_t l = 0; l < net_.layers.size(); ++l) {
        const View<const T> deltas = pass.deltas(l);
        const auto count = static_cast<double>(deltas.rows * deltas.columns);
        traces.weight_squares.push_back(squares(l, net_.parameters));
        traces.change_squares.push_back(squares(l, moved_));
        traces.delta_rms.push_back(std::sqrt(squares(deltas) / count));
        traces.delta_max.push_back(kernels_.largest(deltas));
        traces.saturation.push_back(saturation.of_layer(l));
      }
    });
  }

 private:
  double squares(size_t l, const Buffer<T>& parameters) const {
    const Layer& layer = net_.layers[l];
    return squares({parameters.data() + layer.weights_at, 1, layer.end - layer.weights_at, 0}) +
           (l == 0 ? squares(net_.label_weights(parameters.data())) : 0);
  }

  double squares(View<const T> matrix) const {
    double total = 0;
    for (size_t row = 0; row < matrix.rows; ++row) {
      T sum = 0;
      kernels_.row_dots(matrix.slice(row, 1), matrix.slice(row, 1), &sum);
      total += sum;
    }
    return total;
  }

  const Kernels<T>& kernels_ = kernels<T>();
  const Net<T>& net_;
  Rows<T> rows_;
  Evaluator<T>& evaluator_;
  Buffer<T> initial_;
  Buffer<T> moved_;
};

}  // namespace mlpsweep
