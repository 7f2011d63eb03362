#pragma once

#include <algorithm>
#include <vector>

#include "mlpsweep/train/evaluator.hpp"

namespace mlpsweep {

// Shibata and Ikeda, Eq. (2): each layer's largest change of net input in a step, with its inputs
// held fixed. It is taken over the step's last block of rows.
template <class T>
class NetChanges {
 public:
  NetChanges(const Training<T>& training, Evaluator<T>& evaluator)
      : training_(training), evaluator_(evaluator) {}

  // The net must stand as the step left it.
  const std::vector<double>& of(const Step<T>& step) {
    changes_.assign(training_.net.layers.size(), 0);
    if (step.change != nullptr) {
      Pass<T>& pass = step.batch != nullptr ? *step.batch : show_last_block();
      for (size_t layer = 0; double& change : changes_)
        change = kernels_.largest(pass.net_inputs(layer++, step.change));
    } else if (step.batch != nullptr) {
      for (size_t layer = 0; double& change : changes_) change = after_one_row(step, layer++);
    }
    return changes_;
  }

 private:
  Pass<T>& show_last_block() {
    const size_t rows = training_.rows.count();
    const size_t first = (rows - 1) / block_rows * block_rows;
    return evaluator_.show(training_.rows, first, rows - first);
  }

  // A step on one row is the outer product of the deltas and the inputs, so its effect can be
  // worked out although the step was not stored.
  double after_one_row(const Step<T>& step, size_t layer) const {
    const Layer& at = training_.net.layers[layer];
    const LayerRates& rates = training_.options.rates[layer];
    const View<const T> inputs = step.batch->inputs(layer);
    T squares = 0;
    kernels_.dots(inputs, inputs.data, &squares, 1);
    const double delta =
        at.is_output ? step.output_delta : kernels_.largest(step.batch->deltas(layer));
    return delta * (rates.weights * squares + (at.has_biases ? rates.biases : 0));
  }

  const Kernels<T>& kernels_ = kernels<T>();
  const Training<T>& training_;
  Evaluator<T>& evaluator_;
  std::vector<double> changes_;
};

}  // namespace mlpsweep
