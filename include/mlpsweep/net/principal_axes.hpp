#pragma once

#include "mlpsweep/net/plain_net.hpp"

namespace mlpsweep {

// Replaces wide rows by their coordinates along the training rows' principal axes, with one factor
// that makes the mean square 1. Unlike RowSpan this makes a different net, one that is blind
// outside the span, and so it holds for any trainer.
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
