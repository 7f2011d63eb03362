#pragma once

#include <algorithm>
#include <vector>

#include "mlpsweep/net/net.hpp"

namespace mlpsweep {

// The looked-up labels that a batch holds. Only their weights have a gradient, and take a step.
template <class T>
class TouchedLabels {
 public:
  explicit TouchedLabels(const Net<T>& net) : net_(net), is_listed_(net.architecture.labels) {}

  // Lists a block's labels, and clears the gradient of each that is new to the batch. Calls
  // fetch(place) for each cache line of its parameters, since a table of labels outgrows the cache.
  template <class Fetch>
  void add(View<const std::int32_t> labels, T* gradient, Fetch fetch) {
    for (size_t row = 0; row < labels.rows && labels.columns > 0; ++row) {
      for (const std::int32_t label : labels.row(row)) {
        if (label < 0 || is_listed_[label]) continue;
        is_listed_[label] = true;
        listed_.push_back(label);
        const View<T> table = net_.label_weights(gradient);
        for (size_t j = 0; j < table.stride; j += padded<T>(1))
          fetch(net_.labels_at + label * table.stride + j);
        std::fill_n(table[label], table.stride, T{0});
      }
    }
  }

  // Calls visit(first, end) with each listed label's place among the parameters, and ends the
  // batch.
  template <class Visit>
  void drain(Visit visit) {
    const size_t stride = net_.label_weights(net_.parameters.data()).stride;
    for (const std::int32_t label : listed_) {
      is_listed_[label] = false;
      visit(net_.labels_at + label * stride, net_.labels_at + (label + 1) * stride);
    }
    listed_.clear();
  }

 private:
  const Net<T>& net_;
  std::vector<bool> is_listed_;
  std::vector<std::int32_t> listed_;
};

}  // namespace mlpsweep
