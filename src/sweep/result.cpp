#include "mlpsweep/sweep/result.hpp"

#include <fmt/format.h>

namespace mlpsweep {

void add_layer_arrays(const std::string& prefix, std::vector<PlainLayer> layers,
                      std::vector<Array>& arrays, const std::string& input_axis) {
  for (size_t l = 0; l < layers.size(); ++l) {
    auto& [inputs, weights, biases] = layers[l];
    const size_t outputs = biases.size();
    const std::string from = l == 0 ? input_axis : fmt::format("hidden{}", l);
    const std::string to = l + 1 == layers.size() ? "output" : fmt::format("hidden{}", l + 1);
    arrays.push_back({fmt::format("{}w{}", prefix, l),
                      "A layer's weights, outputs x inputs.",
                      fmt::format("{},{}", to, from),
                      {outputs, inputs},
                      std::move(weights)});
    arrays.push_back(
        {fmt::format("{}b{}", prefix, l), "A layer's biases.", to, {outputs}, std::move(biases)});
  }
}

size_t Result::bytes() const {
  size_t values = test_outputs.size();
  for (const Array& array : details) values += array.values.size();
  size_t features = 0;
  for (const Member& member : members) {
    values += member.net.architecture().weight_count();
    for (const Feature& input : member.encoding.inputs) values += 2 * input.knots.size();
    features += member.encoding.inputs.size();
  }
  return sizeof(Result) + features * sizeof(Feature) + curve.size() * sizeof(CurvePoint) +
         values * sizeof(double);
}

}  // namespace mlpsweep
