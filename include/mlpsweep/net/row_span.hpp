#pragma once

#include <cstdint>
#include <vector>

#include "mlpsweep/net/init.hpp"
#include "mlpsweep/net/plain_net.hpp"

namespace mlpsweep {

// Backprop only ever adds combinations of training rows to the first layer. With Q an orthonormal
// basis of those rows (each with its bias input 1), a net on X Q that starts from W0 Q therefore
// has the same outputs and deltas at every step, and has as many inputs as there are rows.
class RowSpan {
 public:
  // With fewer than twice as many inputs as rows, the factorisation would cost more than it saves.
  static bool is_worthwhile(size_t training_rows, size_t inputs) {
    return 2 * training_rows <= inputs;
  }

  // `rows` holds the training rows and then the held-out ones, and a spare last column.
  RowSpan(Matrix<double> rows, size_t training_rows);

  // X Q, for all rows.
  View<const double> coordinates() const { return coordinates_.view(); }

  // Sets the first layer to W0 Q. Returns what W0 adds to the held-out rows' net inputs from
  // outside the span, which training never changes.
  template <class T>
  Matrix<T> start(const Initializer& initializer, Net<T>& net);

  // The full first layer, W0 + (W - W0 Q) Q', from the reduced one before and after training.
  PlainLayer expand(const Initializer& initializer, const PlainLayer& initial,
                    const PlainLayer& current) const;

 private:
  struct Block {
    Matrix<double> projections;  // Neurons' draws times each row of `basis_`.
    std::vector<DrawSummary> summaries;
  };

  void project(std::uint64_t seed, size_t neurons);

  size_t rank_;
  size_t inputs_;
  Matrix<double> basis_;  // Q', then the held-out rows' parts outside the span.
  Matrix<double> coordinates_;
  std::uint64_t seed_ = 0;
  // The projections depend only on the seed, so they are kept for its units with other rates and
  // widths.
  std::vector<Block> blocks_;
};

}  // namespace mlpsweep
