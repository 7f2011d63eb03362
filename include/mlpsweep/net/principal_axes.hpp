#pragma once

#include "mlpsweep/net/plain_net.hpp"

namespace mlpsweep {

// Replaces wide rows by their coordinates along the training rows' principal axes, all scaled by
// one factor so that their mean square is 1. RowSpan trains the same net faster, but only with some
// trainers. This gives a different net, which ignores whatever lies outside the span of the
// training rows, and it works with any trainer.
class PrincipalAxes {
 public:
  explicit PrincipalAxes(View<const double> training_rows);

  Matrix<double> coordinates(View<const double> rows) const;

  // The first layer that computes from the original inputs what `layer` does from the coordinates.
  PlainLayer expand(const PlainLayer& layer) const;

 private:
  Matrix<double> axes_;
};

}  // namespace mlpsweep
