#include "mlpsweep/model/model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mlpsweep/base/error.hpp"

namespace mlpsweep {

std::vector<std::string> Model::output_names() const {
  std::vector<std::string> names;
  for (const Column& column : schema.columns) {
    if (column.role != Role::target) continue;
    if (schema.task == Task::classify) return column.levels;
    names.push_back(column.name);
  }
  return names;
}

bool Model::gives_probabilities() const {
  return std::ranges::all_of(
      members, [](const Member& member) { return member.net.output == Activation::softmax; });
}

void Model::check_threshold(double threshold) const {
  if (schema.task != Task::classify || schema.outputs() != 2)
    throw InputError("--threshold is for a model of two classes");
  if (!(threshold >= 0 && threshold <= 1))
    throw InputError(fmt::format("--threshold: {} is not a probability from 0 to 1", threshold));
}

void Model::check_interval(double coverage) const {
  if (schema.task != Task::regress)
    throw InputError("--interval is for a regression; classes have their probabilities");
  if (!(coverage > 0 && coverage < 1))
    throw InputError(fmt::format("--interval: {} is not a share such as 0.9", coverage));
  if (noise.residuals.empty())
    throw InputError("--interval: this model holds no record of its errors; tune it again");
}

size_t chosen_class(std::span<const double> outputs, std::optional<double> threshold) {
  return threshold ? static_cast<size_t>(outputs[1] >= *threshold) : place_of_largest(outputs);
}

}  // namespace mlpsweep
