#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "mlpsweep/base/random.hpp"
#include "mlpsweep/train/trainer.hpp"

namespace mlpsweep {

// Srivastava et al. (2014). The neurons that stay are scaled up during training, so that the
// finished net needs no scaling.
template <class T>
class Dropout {
 public:
  Dropout(const Training<T>& training, size_t most_rows)
      : random_(Purpose::dropout, {training.options.seed}),
        threshold_(static_cast<std::uint16_t>(std::lround(training.options.dropout * 0x1p16))),
        factor_(static_cast<T>(1 / (1 - training.options.dropout))) {
    if (training.options.dropout == 0) return;
    for (const size_t width : training.net.architecture.hidden) {
      masks_.push_back({factors_.emplace_back(most_rows, width).view(),
                        outputs_.emplace_back(most_rows, width).view()});
    }
  }

  // Fresh masks for a block of rows; none if there is no dropout.
  std::span<const Mask<T>> draw(size_t rows) {
    for (Matrix<T>& factors : factors_) {
      for (size_t row = 0; row < rows; ++row) draw_row(factors.view().row(row));
    }
    return masks_;
  }

 private:
  // Each random number decides four neurons. Those past the last fall in the row's padding, where
  // they meet only zeros.
  void draw_row(std::span<T> row) {
    T* factors = row.data();
    for (size_t j = 0; j < row.size(); j += 4) {
      const std::uint64_t bits = random_.next();
      for (size_t k = 0; k < 4; ++k) {
        const bool stays = static_cast<std::uint16_t>(bits >> (16 * k)) >= threshold_;
        factors[j + k] = factor_ * static_cast<T>(stays);
      }
    }
  }

  Random random_;
  std::uint16_t threshold_;
  T factor_;
  std::vector<Matrix<T>> factors_;
  std::vector<Matrix<T>> outputs_;
  std::vector<Mask<T>> masks_;
};

}  // namespace mlpsweep
