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

  // The mean loss; NaN for no rows. Calls visit(pass, block) after each block's forward pass.
  template <class Visit>
  double loss(const Rows<T>& rows, Visit&& visit) {
    double sum = 0;
    rows.for_each_block([&](const Rows<T>& block, size_t) {
      check_interrupt(interrupt_);
      sum += pass_.forward(net_.parameters.data(), block).loss;
      visit(pass_, block);
    });
    return rows.count() == 0 ? NAN : sum / static_cast<double>(rows.count());
  }

  double loss(const Rows<T>& rows) {
    return loss(rows, [](const Pass<T>&, const Rows<T>&) {});
  }

  // The pass, after one row has gone forward through it.
  Pass<T>& show(const Rows<T>& rows, size_t row) {
    pass_.forward(net_.parameters.data(), rows.slice(row, 1));
    return pass_;
  }

 private:
  const Net<T>& net_;
  Pass<T> pass_;
  const std::stop_token& interrupt_;
};

}  // namespace mlpsweep
