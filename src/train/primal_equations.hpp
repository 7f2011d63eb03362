#pragma once

#include <algorithm>

#include "normal_equations.hpp"

// The normal equations with one equation for each weight, and two ways to sum their J'J.
namespace mlpsweep {

template <class T>
class PrimalEquations : public NormalEquations<T> {
 public:
  void finish(const T* gradient) override { gradient_ = gradient; }

  bool solve(const StepTerms& terms, T* step) final {
    const Training<T>& training = this->training_;
    const Jacobian<T>& jacobian = this->jacobian_;
    const T half_residuals =
        static_cast<T>(training.rows.count() * training.net.architecture.outputs) / 2;
    const auto shift = static_cast<T>(terms.damping + terms.shrinkage);
    const auto shrinkage = static_cast<T>(terms.shrinkage);
    for (size_t i = 0; i < jacobian.columns(); ++i) {
      const size_t place = jacobian.place(i);
      this->system_.shift(i) = shift + decays_[i];
      this->system_.right_side(i) =
          -half_residuals * gradient_[place] - shrinkage * training.net.parameters[place];
    }
    const T* solution = this->system_.solve();
    if (solution == nullptr) return false;
    for (size_t i = 0; i < jacobian.columns(); ++i) step[jacobian.place(i)] = solution[i];
    return true;
  }

 protected:
  explicit PrimalEquations(const Training<T>& training)
      : NormalEquations<T>(training, training.net.architecture.weight_count()),
        decays_(this->jacobian_.columns()) {
    const auto decay =
        static_cast<T>(training.options.decay * static_cast<double>(training.rows.count()));
    for (size_t i = 0; decay != 0 && i < decays_.size(); ++i)
      decays_[i] = this->jacobian_.is_bias(i) ? 0 : decay;
  }

 private:
  std::vector<T> decays_;
  const T* gradient_ = nullptr;
};

// Sums J'J over blocks of J's rows, so that J is never held whole.
template <class T>
class PlainEquations final : public PrimalEquations<T> {
 public:
  explicit PlainEquations(const Training<T>& training)
      : PrimalEquations<T>(training),
        block_(std::min(training.rows.count(), block_rows), this->system_.size() + padded<T>(1)) {}

  void add(Pass<T>& pass, const Rows<T>& rows, size_t first_row) override {
    const View<T> gram = this->system_.gram();
    const View<T> block = block_.view().top(rows.count());
    if (first_row == 0) set_to_zero(gram);
    for (size_t k = 0; k < rows.targets.columns; ++k) {
      check_interrupt(this->training_.interrupt);
      this->jacobian_.fill(pass, rows, k, block);
      this->kernels_.add_gram(block.left(gram.rows), gram);
    }
  }

 private:
  Matrix<T> block_;
};

// The length of a row of Jacobian::fill_factors(): the hidden layer's weights, then one output's.
inline size_t factor_count(const Architecture& net) {
  return net.weight_count() - (net.outputs - 1) * (net.hidden.front() + 1);
}

// For one hidden layer and linear outputs. It sums one row of factors for each row of data, and not
// one row of J for each of its outputs.
template <class T>
class FactoredEquations final : public PrimalEquations<T> {
 public:
  explicit FactoredEquations(const Training<T>& training)
      : PrimalEquations<T>(training),
        split_(this->jacobian_.first_column(1)),
        factors_(factor_count(training.net.architecture)),
        block_(std::min(training.rows.count(), block_rows), factors_ + padded<T>(1)),
        factor_gram_(factors_, factors_ + padded<T>(1)),
        repeated_(training.net.architecture.outputs, split_),
        overlap_(training.net.architecture.hidden.front(), split_),
        turned_(split_, training.net.architecture.outputs) {}

  void add(Pass<T>& pass, const Rows<T>& rows, size_t first_row) override {
    const View<T> block = block_.view().top(rows.count());
    if (first_row == 0) set_to_zero(factor_gram_.view());
    this->jacobian_.fill_factors(pass, rows, block);
    this->kernels_.add_gram(block.left(factors_), factor_gram_.view().left(factors_));
  }

  // J'J from the factors' Gram matrix G and the output weights V: G times V'V between hidden
  // weights, G times V between a hidden weight and an output weight, and G alone within each
  // output.
  void finish(const T* gradient) override {
    const Kernels<T>& math = this->kernels_;
    const Net<T>& net = this->training_.net;
    const View<const T> v = net.layers[1].weights(net.parameters.data());
    const View<T> gram = this->system_.gram();
    const size_t neurons = v.columns;
    const size_t span = neurons + 1;
    for (size_t k = 0; k < v.rows; ++k) {
      for (size_t at = 0; at < split_; at += neurons) std::copy_n(v[k], neurons, repeated_[k] + at);
    }
    math.multiply({overlap_.view(), Strided<T>::transposed(v), repeated_.view()});
    math.transpose(repeated_.view(), turned_.view());

    for (size_t a = 0, j = 0; a < split_; ++a, j = j + 1 == neurons ? 0 : j + 1) {
      const size_t first = a - a % padded<T>(1);
      math.multiply_each(factor_gram_[a] + first, overlap_[j] + first,
                         {gram[a] + first, split_ - first});
    }
    math.outer_rows(turned_.view(), {factor_gram_[0] + split_, split_, span, factor_gram_.stride()},
                    gram, split_);
    for (size_t first = split_; first < gram.rows; first += span) {
      for (size_t m = 0; m < span; ++m)
        std::copy_n(factor_gram_[split_ + m] + split_, span, gram[first + m] + first);
    }
    PrimalEquations<T>::finish(gradient);
  }

 private:
  size_t split_;  // The number of the hidden layer's weights.
  size_t factors_;
  Matrix<T> block_;
  Matrix<T> factor_gram_;  // With a spare line, for outer_rows.
  Matrix<T> repeated_;     // V, once for each input.
  Matrix<T> overlap_;      // V'V, likewise.
  Matrix<T> turned_;       // The transpose of `repeated_`.
};

}  // namespace mlpsweep
