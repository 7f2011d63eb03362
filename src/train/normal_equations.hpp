#pragma once

#include <vector>

#include "mlpsweep/train/trainer.hpp"

namespace mlpsweep {

// (J'J + mu I) d = J'e, where J is the outputs' Jacobian, in whichever form costs least.
template <class T>
class NormalEquations {
 public:
  enum class Form {
    plain,     // J'J, summed over blocks of J's rows.
    factored,  // The same from one row for each row of data, not one for each of its outputs.
    dual,      // With fewer residuals than weights: d = J' (JJ' + mu I)^-1 e.
  };

  static Form form_for(const Architecture& architecture, size_t rows, double decay);
  static Cost cost(const Architecture& architecture, size_t rows, double decay);

  explicit NormalEquations(const Training<T>& training);

  // Builds the system: begin(), add() after each block's forward pass, then finish().
  void begin();
  void add(Pass<T>& pass, const Rows<T>& rows, size_t first_row);
  void finish(const T* gradient);  // The Objective's, which is -2 J'e / N.

  // Writes d in the net's layout. False if the factorisation fails.
  bool solve(double damping, T* step);

 private:
  void fill_jacobian(Pass<T>& pass, const Rows<T>& rows, size_t output, View<T> result);
  void fill_factors(Pass<T>& pass, const Rows<T>& rows, View<T> result);
  void fill_layer(size_t layer, View<const T> inputs, View<const T> deltas, View<T> result) const;
  void fill_output(View<const T> inputs, View<const T> factors, size_t first, View<T> result) const;
  void expand_factors();
  View<T> gram() { return system_.view().left(system_.rows()); }

  const Kernels<T>& kernels_ = kernels<T>();
  Training<T> on_;
  Form form_;
  // The weights without padding. A hidden layer's run by input and then by neuron, the output
  // layer's by output and then by input, and a bias counts as a last input.
  std::vector<size_t> places_;
  std::vector<size_t> starts_;  // Of each layer.
  std::vector<T> decays_;

  Matrix<T> rows_;         // Of J or of its factors; in the dual form, all of J.
  Matrix<T> repeated_;     // The output weights V, once for each input.
  Matrix<T> overlap_;      // V'V, likewise.
  Matrix<T> turned_;       // The transpose of `repeated_`; in the dual form, of J.
  Matrix<T> factor_gram_;  // These two have a spare line, for outer_rows.
  Matrix<T> system_;       // The Gram matrix, then the right side as a column.
  Matrix<T> work_;
  Matrix<T> row_factors_;
  Buffer<T> diagonal_;
  Buffer<T> solution_;
  Buffer<T> dual_step_;
};

}  // namespace mlpsweep
