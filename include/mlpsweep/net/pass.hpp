#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "mlpsweep/net/input_stage.hpp"
#include "mlpsweep/net/net.hpp"
#include "mlpsweep/net/rows.hpp"

namespace mlpsweep {

struct PassTotals {
  double loss = 0;  // Summed over rows.
  double max_hidden_delta = 0;
  double max_output_delta = 0;

  PassTotals& operator+=(const PassTotals& other) {
    loss += other.loss;
    max_hidden_delta = std::max(max_hidden_delta, other.max_hidden_delta);
    max_output_delta = std::max(max_output_delta, other.max_output_delta);
    return *this;
  }
};

struct LayerRates {
  double weights;
  double biases;
  double decay_factor = 1;
};

// One hidden layer's dropout, for a block of rows. Both are rows x neurons.
template <class T>
struct Mask {
  View<const T> factors;  // 0 for a dropped neuron.
  View<T> outputs;        // Receives the layer's outputs times those.
};

// What one call of Pass::descend() needs to know of the calls before and after it.
template <class T>
struct RowTurn {
  // The inputs of the next call's row. Its first layer is then computed during this step, which
  // saves a pass over those weights.
  const T* next_inputs = nullptr;
  // Whether the last call had this row's inputs as its `next_inputs`.
  bool was_announced = false;
  // Whether to go through the output weights backwards. If that alternates, each step starts with
  // the weights that the last one left in the cache.
  bool reversed = false;
};

// One block of rows on its way through a net and back: the only forward and backward pass there
// is. It allocates nothing once built, and all that it holds is the neurons' values for the block.
template <class T>
class Pass {
 public:
  Pass(const Net<T>& net, size_t most_rows);

  // Finds the outputs, the loss and the output deltas. The rows, and any masks, must outlive the
  // calls that follow.
  PassTotals forward(const T* parameters, const Rows<T>& rows, std::span<const Mask<T>> masks = {});

  // From the output layer down, calls consume(layer) once that layer's deltas are known and its
  // weights are no longer needed, so a consumer may change them. Returns the largest hidden delta.
  template <class Consumer>
  double backward(const T* parameters, Consumer&& consume) {
    const size_t top = layers_.size() - 1;
    pass_down(parameters, top);
    consume(top);
    return backward_hidden(parameters, consume);
  }

  // Call this from backward()'s consumer. It adds `scale` times a layer's gradient over the rows to
  // `gradient` or, with `replace`, writes it there. The gradient of looked-up labels is always
  // added.
  void add_gradient(size_t layer, T scale, bool replace, T* gradient) const;

  // Does the same for any gates and embedding. Call it after backward().
  void add_input_gradient(const T* parameters, T scale, bool replace, T* gradient) {
    if (stage_) stage_->add_gradient(parameters, deltas(0), scale, replace, gradient);
  }

  // Forward, backward and a step of plain gradient descent, in place, for one training row. The net
  // must have no input stage and no labels.
  PassTotals descend(T* parameters, const Rows<T>& row, std::span<const LayerRates> rates,
                     const RowTurn<T>& turn = {});

  // Computes the net inputs that `parameters` would give a layer from its present inputs. They
  // overwrite the layer's deltas.
  View<const T> net_inputs(size_t layer, const T* parameters);

  // Layer says whether a layer's deltas are rows x neurons or neurons x rows. Its inputs are laid
  // out like the values of the layer below, and the first layer's are rows x inputs.
  View<const T> inputs(size_t layer) const {
    if (layer == 0) return rows_.inputs;
    return in_use(layer - 1, masks_.empty() ? hidden_[layer - 1] : masks_[layer - 1].outputs);
  }
  View<T> deltas(size_t layer) const { return in_use(layer, deltas_[layer]); }
  View<const T> targets() const { return targets_.left(rows_.count()); }  // Laid out as outputs().
  View<const T> outputs() const { return outputs_.left(rows_.count()); }

 private:
  View<T> in_use(size_t layer, View<T> values) const {
    return layers_[layer].is_turned ? values.left(rows_.count()) : values.top(rows_.count());
  }
  void forward_hidden(const T* parameters, size_t first);
  void weigh_inputs(size_t layer, const T* parameters, View<T> result);
  template <class Visit>
  void for_each_label(View<T> first_layer, Visit visit) const;
  void pass_down(const T* parameters, size_t layer);
  void apply_mask(size_t layer, View<const T> values, View<T> result) const;

  template <class Consumer>
  double backward_hidden(const T* parameters, Consumer&& consume) {
    T most = 0;
    for (size_t layer = layers_.size() - 1; layer-- > 0;) {
      if (!masks_.empty()) apply_mask(layer, deltas(layer), deltas(layer));
      most = std::max(
          most, kernels_.apply_slope(activation_, in_use(layer, hidden_[layer]), deltas(layer)));
      pass_down(parameters, layer);
      consume(layer);
    }
    return most;
  }

  const Kernels<T>& kernels_ = kernels<T>();
  const Net<T>& net_;
  std::span<const Layer> layers_;
  bool is_narrow_;
  Activation activation_;
  Activation output_;
  std::optional<InputStage<T>> stage_;
  Rows<T> rows_;  // With the inputs as the first layer sees them.
  std::span<const Mask<T>> masks_;

  Buffer<T> storage_;
  std::vector<View<T>> hidden_;
  std::vector<View<T>> deltas_;
  View<T> outputs_;
  View<T> targets_;
  View<T> turned_inputs_;   // The first turned layer's, transposed.
  View<T> turned_weights_;  // Room for any hidden-to-hidden layer's, transposed.
  View<T> spare_row_;
};

}  // namespace mlpsweep
