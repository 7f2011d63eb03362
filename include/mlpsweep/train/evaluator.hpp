#pragma once

#include <algorithm>
#include <cmath>
#include <stop_token>

#include "mlpsweep/train/trainer.hpp"

namespace mlpsweep {

// Looks at a net's weights as they stand, without disturbing its trainer.
template <class T>
class Evaluator {
 public:
  Evaluator(const Net<T>& net, size_t most_rows, const std::stop_token& interrupt)
      : net_(net), pass_(net, std::min(most_rows, block_rows)), interrupt_(interrupt) {}

  // Calls visit(pass, block) after each block's forward pass.
  template <class Visit>
  double total_loss(const Rows<T>& rows, Visit&& visit) {
    double sum = 0;
    rows.for_each_block([&](const Rows<T>& block, size_t) {
      check_interrupt(interrupt_);
      sum += pass_.forward(net_.parameters.data(), block).loss;
      visit(pass_, block);
    });
    return sum;
  }

  // The mean loss of a row, or NaN if there are no rows.
  double loss(const Rows<T>& rows) {
    const double sum = total_loss(rows, [](const Pass<T>&, const Rows<T>&) {});
    return rows.count() == 0 ? NAN : sum / static_cast<double>(rows.count());
  }

  // Takes `count` rows, at most one block, forward through the net, and returns the pass that holds
  // their values.
  Pass<T>& show(const Rows<T>& rows, size_t first, size_t count = 1) {
    pass_.forward(net_.parameters.data(), rows.load(first, count));
    return pass_;
  }

 private:
  const Net<T>& net_;
  Pass<T> pass_;
  const std::stop_token& interrupt_;
};

}  // namespace mlpsweep
