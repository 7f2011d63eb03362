#pragma once

#include <cmath>
#include <numbers>

#include "mlpsweep/train/trainer.hpp"

namespace mlpsweep {

// The factor on every rate, step by step. Under `cosine` it rises in a line to 1 over the first 5%
// of the steps, then falls along half a cosine that would reach 0 one step after the last.
class RateSchedule {
 public:
  RateSchedule(Schedule schedule, double steps) : is_constant_(schedule == Schedule::constant) {
    if (is_constant_) return;
    warm_up_ = std::ceil(steps / 20);
    const double angle = std::numbers::pi / (steps - warm_up_ + 1);
    turn_ = {std::cos(angle), std::sin(angle)};
  }

  double next() {
    if (is_constant_) return 1;
    if (++step_ <= warm_up_) return step_ / warm_up_;
    // Rotating a point on the unit circle is much cheaper than calling cos(), which would slow a
    // small net's step.
    at_ = {at_.x * turn_.x - at_.y * turn_.y, at_.x * turn_.y + at_.y * turn_.x};
    return (1 + at_.x) / 2;
  }

 private:
  struct Point {
    double x = 1;
    double y = 0;
  };

  bool is_constant_;
  double warm_up_ = 0;
  double step_ = 0;
  Point turn_;
  Point at_;
};

}  // namespace mlpsweep
