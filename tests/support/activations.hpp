#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "mlpsweep/base/names.hpp"
#include "mlpsweep/kernels/kernels.hpp"

// The textbook's activations and losses, on the standard library's functions.
namespace mlpsweep::test {

inline constexpr Activation hidden_kinds[] = {Activation::logistic, Activation::symmetric,
                                              Activation::tanh, Activation::relu};
inline constexpr Activation output_kinds[] = {Activation::logistic, Activation::tanh,
                                              Activation::linear, Activation::softmax};

inline double activated(Activation kind, double u) {
  if (kind == Activation::logistic) return 1 / (1 + std::exp(-u));
  if (kind == Activation::symmetric) return 1 / (1 + std::exp(-u)) - 0.5;
  if (kind == Activation::tanh) return std::tanh(u);
  return kind == Activation::relu && u < 0 ? 0 : u;
}

inline double slope(Activation kind, double y) {
  if (kind == Activation::logistic) return y * (1 - y);
  if (kind == Activation::symmetric) return 0.25 - y * y;
  if (kind == Activation::tanh) return 1 - y * y;
  return kind == Activation::relu && !(y > 0) ? 0 : 1;
}

struct RowScore {
  std::vector<double> outputs;
  std::vector<double> deltas;
  double loss = 0;
};

template <class T>
RowScore score_row(Activation kind, const std::vector<double>& net_inputs, const T* targets) {
  const double top = std::ranges::max(net_inputs);
  double odds = 0;
  for (const double u : net_inputs) odds += std::exp(u - top);
  RowScore score;
  for (const double u : net_inputs) {
    const double t = *targets++;
    const bool softmax = kind == Activation::softmax;
    const double y = softmax ? std::exp(u - top) / odds : activated(kind, u);
    score.outputs.push_back(y);
    score.deltas.push_back((y - t) * slope(kind, y));
    score.loss += softmax ? -t * (u - top - std::log(odds)) : (y - t) * (y - t) / 2;
  }
  return score;
}

}  // namespace mlpsweep::test
