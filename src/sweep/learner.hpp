#pragma once

#include <stop_token>

#include "mlpsweep/model/member.hpp"
#include "mlpsweep/sweep/prepared_rows.hpp"
#include "mlpsweep/train/train.hpp"
#include "table_rows.hpp"

namespace mlpsweep {

// One net on one set of prepared rows, from its initial weights on.
template <class T>
class Learner {
 public:
  Learner(const Recipe& recipe, PreparedRows& prepared, const std::stop_token& interrupt)
      : net(trained_architecture(recipe, prepared)),
        evaluator(net, prepared.order.size(), interrupt),
        prepared_(prepared),
        initializer_(full_architecture(net.architecture, prepared), recipe.init),
        rows_(prepared) {
    if (prepared.span) offsets_ = prepared.span->start(initializer_, net);
    initializer_.start(net, prepared.span ? 1 : 0);
  }

  Rows<T> training_rows() const { return rows_.all.slice(0, prepared_.train); }
  Rows<T> validation_rows() const { return held_out(0, prepared_.validation); }
  Rows<T> test_rows() const { return held_out(prepared_.validation, prepared_.test); }
  std::array<Rows<T>, 2> test_halves() const {
    const size_t first = prepared_.test - prepared_.second_half;
    return {test_rows().slice(0, first), test_rows().slice(first, prepared_.second_half)};
  }

  // Call it before training, if unreduced() or member() will be wanted.
  void remember_start() {
    if (prepared_.span) start_ = plain_layers(net).front();
  }

  // If the net trained in the span of the rows, this expands its first layer to take the full
  // inputs.
  std::vector<PlainLayer> unreduced(std::vector<PlainLayer> layers) const {
    if (prepared_.span)
      layers.front() = prepared_.span->expand(initializer_, start_, layers.front());
    return layers;
  }

  Member member(double weight) const {
    PlainNet plain = plain_net(net);
    plain.layers = unreduced(std::move(plain.layers));
    if (prepared_.axes) plain.layers.front() = prepared_.axes->expand(plain.layers.front());
    return {prepared_.encoding, std::move(plain), weight};
  }

  Net<T> net;
  Evaluator<T> evaluator;

 private:
  static Architecture trained_architecture(const Recipe& recipe, const PreparedRows& prepared) {
    Architecture result = recipe.architecture;
    result.inputs = prepared.span ? prepared.train : prepared.inputs;
    result.first_biases = !prepared.span;
    if (recipe.rows.looks_up_labels)
      result.labels = prepared.encoding.inputs.size() - prepared.inputs;
    // Principal coordinates are not columns, so an embedding of them could not be expanded.
    if (recipe.embedding == Embedding::none || prepared.axes) return result;
    for (std::int32_t input = 0; const Feature& feature : prepared.encoding.inputs) {
      if (feature.is_continuous) result.embedded.push_back(input);
      ++input;
    }
    return result;
  }

  static Architecture full_architecture(Architecture trained, const PreparedRows& prepared) {
    trained.inputs = prepared.inputs;
    trained.first_biases = true;
    return trained;
  }

  Rows<T> held_out(size_t first, size_t count) const {
    Rows<T> rows = rows_.all.slice(prepared_.train + first, count);
    if (prepared_.span) rows.offsets = offsets_.view().slice(first, count);
    return rows;
  }

  const PreparedRows& prepared_;
  Initializer initializer_;
  LoadedRows<T> rows_;
  Matrix<T> offsets_;
  PlainLayer start_;
};

}  // namespace mlpsweep
