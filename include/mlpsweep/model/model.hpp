#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "mlpsweep/data/schema.hpp"
#include "mlpsweep/model/member.hpp"
#include "mlpsweep/model/noise.hpp"

namespace mlpsweep {

// All that it takes to predict from a raw table. The outputs are the members' weighted mean.
struct Model {
  Schema schema;
  std::vector<Member> members;  // Their weights sum to 1.
  Noise noise{};

  // Each output's class label, or the name of its target.
  std::vector<std::string> output_names() const;

  // Whether the outputs are classes' probabilities. Only those of a softmax sum to 1.
  bool gives_probabilities() const;

  // Throw an InputError unless the model can take that option of `predict`.
  void check_threshold(double threshold) const;
  void check_interval(double coverage) const;
};

// The class with the largest output or, given a threshold, the second of two classes wherever its
// output reaches that.
size_t chosen_class(std::span<const double> outputs, std::optional<double> threshold = {});

}  // namespace mlpsweep
