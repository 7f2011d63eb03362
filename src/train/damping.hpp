#pragma once

#include <algorithm>

namespace mlpsweep {

// Marquardt's mu, with the factors and bounds of MATLAB's trainlm.
class Damping {
 public:
  explicit Damping(double first = 1e-3) : value_(first) {}

  double value() const { return value_; }
  bool is_exhausted() const { return value_ > 1e10; }
  void accept() { value_ = std::max(value_ * 0.1, 1e-20); }
  void reject() { value_ *= 10; }

 private:
  double value_;
};

}  // namespace mlpsweep
