#pragma once

#include <memory>
#include <optional>

#include "jacobian.hpp"

namespace mlpsweep {

// (G + diag(shift)) x = b, for a Gram matrix G that is solved with many shifts.
template <class T>
class ShiftedSystem {
 public:
  explicit ShiftedSystem(size_t size)
      : system_(size, size + padded<T>(1)),
        work_(size, size + 1),
        shift_(size),
        solution_(padded<T>(size)) {}

  size_t size() const { return system_.rows(); }
  // Only the upper triangle is used. Each row is followed by a spare cache line, whose first value
  // is the right side.
  View<T> gram() { return system_.view().left(size()); }
  T& right_side(size_t i) { return system_[i][size()]; }  // It lies in that spare line.
  T& shift(size_t i) { return shift_[i]; }

  // Null if the factorisation fails.
  const T* solve();

  // The sum of e / (e + shift) over G's eigenvalues e. Nothing if the factorisation fails.
  std::optional<double> effective_rank(double shift) const;

 private:
  const Kernels<T>& kernels_ = kernels<T>();
  Matrix<T> system_;
  Matrix<T> work_;
  Buffer<T> shift_;
  Buffer<T> solution_;
};

struct StepTerms {
  double damping = 0;
  double shrinkage = 0;  // A penalty on all squared parameters, biases too, beside any decay.
};

// (J'J + (damping + shrinkage) I) d = J'e - shrinkage w, where J is the outputs' Jacobian at the
// net's weights w and e holds the residuals. Decay enters as docs/trainers.md says.
template <class T>
class NormalEquations {
 public:
  virtual ~NormalEquations() = default;

  // Builds the system: add() after each block's forward pass, from row 0 on, and then finish().
  virtual void add(Pass<T>& pass, const Rows<T>& rows, size_t first_row) = 0;
  virtual void finish(const T* gradient) = 0;  // The Objective's, which is -2 J'e / N.

  // Writes d in the net's layout. False if the factorisation fails.
  virtual bool solve(const StepTerms& terms, T* step) = 0;

  // MacKay's gamma. J'J and JJ' have the same eigenvalues but for zeros, so either gives it.
  std::optional<double> effective_weights(double shrinkage) const {
    return system_.effective_rank(shrinkage);
  }

 protected:
  NormalEquations(const Training<T>& training, size_t size)
      : training_(training), jacobian_(training.net), system_(size) {}

  const Kernels<T>& kernels_ = kernels<T>();
  Training<T> training_;
  Jacobian<T> jacobian_;
  ShiftedSystem<T> system_;
};

// Chooses the form that costs least for this net and these rows: dual, factored or plain.
template <class T>
std::unique_ptr<NormalEquations<T>> make_normal_equations(const Training<T>& training);

Cost normal_equations_cost(const Architecture& net, size_t rows, const TrainerOptions& options);

}  // namespace mlpsweep
