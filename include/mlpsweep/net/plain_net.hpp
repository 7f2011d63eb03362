#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mlpsweep/base/record.hpp"
#include "mlpsweep/net/net.hpp"

// Nets as people and files see them: row-major arrays of doubles, with no padding.
namespace mlpsweep {

struct PlainLayer {
  size_t inputs = 0;
  std::vector<double> weights;  // outputs x inputs
  std::vector<double> biases;

  static void fields(auto&& field) {
    field(Field{"inputs"}, &PlainLayer::inputs);
    field(Field{"weights"}, &PlainLayer::weights);
    field(Field{"biases"}, &PlainLayer::biases);
  }
};

// All are empty if the net has no embedding.
struct PlainEmbedding {
  std::vector<std::int32_t> inputs;  // Which of the net's inputs are embedded.
  std::vector<double> frequencies;   // inputs x wave_count
  std::vector<double> phases;        // inputs x wave_count
  std::vector<double> mixing;        // inputs x mixture_count x wave_count

  static void fields(auto&& field) {
    field(Field{"inputs"}, &PlainEmbedding::inputs);
    field(Field{"frequencies"}, &PlainEmbedding::frequencies);
    field(Field{"phases"}, &PlainEmbedding::phases);
    field(Field{"mixing"}, &PlainEmbedding::mixing);
  }
};

// All that prediction needs. For a row x of n inputs, the first layer sees x and then 3 mixtures of
// 16 waves for each embedded input. With i = embedding.inputs[e]:
//
//   x[n + 3 e + c] = sum over k of mixing[e][c][k] sin(2 pi (frequencies[e][k] x[i] +
//   phases[e][k]))
//
// Each layer then gives f(weights x + biases), where f is `output` for the last layer and
// `activation` for the others.
struct PlainNet {
  Activation activation = Activation::relu;
  Activation output = Activation::linear;
  std::vector<PlainLayer> layers;
  PlainEmbedding embedding{};

  Architecture architecture() const;

  static void fields(auto&& field) {
    field(Field{"activation"}, &PlainNet::activation);
    field(Field{"output"}, &PlainNet::output);
    field(Field{"layers"}, &PlainNet::layers);
    field(Field{"embedding"}, &PlainNet::embedding);
  }
};

// The same function as `net`: any gates are folded into the first layer's weights, and any
// looked-up labels are ordinary inputs that follow the others.
template <class T>
PlainNet plain_net(const Net<T>& net);

// Turns a plain net back into one that a Pass can run. Throws std::out_of_range if an array is too
// short.
template <class T>
Net<T> make_net(const PlainNet& plain);

// The parts of a net as they are trained, with no gate folded in.
template <class T>
std::vector<PlainLayer> plain_layers(const Net<T>& net);
template <class T>
PlainEmbedding plain_embedding(const Net<T>& net);
template <class T>
std::vector<double> plain_gates(const Net<T>& net);

template <class T>
void set_layers(Net<T>& net, std::span<const PlainLayer> layers);

}  // namespace mlpsweep
