#pragma once

#include <cmath>

#include "normal_equations.hpp"

namespace mlpsweep {

// The normal equations with one equation for each residual, which is cheaper when there are fewer
// residuals than weights. With s = damping + shrinkage and c = shrinkage / s, the step is
//
//   d = J'(JJ' + s I)^-1 (e + c Jw) - c w
//
// Decay leaves the biases alone, so it cannot be written in this form.
template <class T>
class DualEquations final : public NormalEquations<T> {
 public:
  explicit DualEquations(const Training<T>& training)
      : NormalEquations<T>(training, training.rows.count() * training.net.architecture.outputs),
        rows_(this->system_.size(), this->jacobian_.columns() + padded<T>(1)),
        turned_(this->jacobian_.columns(), rows_.rows()),
        residuals_(rows_.rows()),
        along_weights_(rows_.rows()),
        packed_(padded<T>(turned_.rows())) {}

  void add(Pass<T>& pass, const Rows<T>& rows, size_t first_row) override {
    for (size_t k = 0; k < rows.targets.columns; ++k) {
      check_interrupt(this->training_.interrupt);
      const size_t first = k * this->training_.rows.count() + first_row;
      this->jacobian_.fill(pass, rows, k, rows_.view().slice(first, rows.count()));
      for (size_t row = 0; row < rows.count(); ++row) {
        residuals_[first + row] =
            std::sqrt(rows.weight(row)) * (rows.targets[row][k] - pass.outputs()[k][row]);
      }
    }
  }

  void finish(const T*) override {
    this->kernels_.transpose(rows_.view().left(turned_.rows()), turned_.view());
    set_to_zero(this->system_.gram());
    this->kernels_.add_gram(turned_.view(), this->system_.gram());
  }

  bool solve(const StepTerms& terms, T* step) override {
    const Jacobian<T>& jacobian = this->jacobian_;
    const Buffer<T>& weights = this->training_.net.parameters;
    const double shift = terms.damping + terms.shrinkage;
    const auto share = static_cast<T>(terms.shrinkage / shift);
    if (share > 0) {
      for (size_t i = 0; i < jacobian.columns(); ++i) packed_[i] = weights[jacobian.place(i)];
      this->kernels_.dots(rows_.view().left(jacobian.columns()), packed_.data(),
                          along_weights_.data(), 1);
    }
    for (size_t i = 0; i < residuals_.size(); ++i) {
      this->system_.shift(i) = static_cast<T>(shift);
      this->system_.right_side(i) = residuals_[i] + share * along_weights_[i];
    }
    const T* solution = this->system_.solve();
    if (solution == nullptr) return false;
    this->kernels_.dots(turned_.view(), solution, packed_.data(), 1);
    for (size_t i = 0; i < jacobian.columns(); ++i)
      step[jacobian.place(i)] = packed_[i] - share * weights[jacobian.place(i)];
    return true;
  }

 private:
  Matrix<T> rows_;    // All of J.
  Matrix<T> turned_;  // J'
  Buffer<T> residuals_;
  Buffer<T> along_weights_;  // Jw
  Buffer<T> packed_;         // Weights or a step, in the order of J's columns.
};

}  // namespace mlpsweep
