#include "mlpsweep/net/row_span.hpp"

#include <algorithm>
#include <utility>

#include "mlpsweep/kernels/blas.hpp"

namespace mlpsweep {
namespace {

// The rounding of a product depends on its shape. Neurons are always projected in whole blocks of
// this many, so that a neuron starts from the same bits at every width. W0 is never held whole.
constexpr size_t block_neurons = 32;

}  // namespace

RowSpan::RowSpan(Matrix<double> rows, size_t training_rows)
    : rank_(training_rows),
      inputs_(rows.columns() - 1),
      basis_(std::move(rows)),
      coordinates_(basis_.rows(), rank_) {
  for (size_t row = 0; row < basis_.rows(); ++row) basis_[row][inputs_] = 1;
  const View<double> q = basis_.view().top(rank_);
  const Matrix<double> inside = blas::orthonormalize(q);
  std::copy_n(inside[0], rank_ * inside.stride(), coordinates_[0]);

  const View<double> held_out = basis_.view().slice(rank_, basis_.rows() - rank_);
  if (held_out.empty()) return;
  const Matrix<double> along = blas::multiply_by_transpose(held_out, q);
  std::copy_n(along[0], along.rows() * along.stride(), coordinates_[rank_]);
  blas::multiply<double>({held_out, Strided<double>::plain(along.view()), q, -1, held_out});
}

void RowSpan::project(std::uint64_t seed, size_t neurons) {
  if (std::exchange(seed_, seed) != seed) blocks_.clear();
  if (blocks_.size() * block_neurons >= neurons) return;
  Matrix<double> draws(block_neurons, inputs_);
  while (blocks_.size() * block_neurons < neurons) {
    Block block;
    for (size_t j = 0; j < block_neurons; ++j) {
      block.summaries.push_back(
          draw_neuron(seed, 0, blocks_.size() * block_neurons + j, draws.view().row(j)));
    }
    block.projections = blas::multiply_by_transpose(draws.view(), basis_.view());
    blocks_.push_back(std::move(block));
  }
}

template <class T>
Matrix<T> RowSpan::start(const Initializer& initializer, Net<T>& net) {
  project(initializer.seed(), initializer.distinct(0));
  const View<T> weights = net.layers.front().weights(net.parameters.data());
  Matrix<T> offsets(basis_.rows() - rank_, weights.columns);
  for (size_t j = 0; j < weights.columns; ++j) {
    const size_t source = j % initializer.distinct(0);
    const Block& block = blocks_[source / block_neurons];
    const size_t place = source % block_neurons;
    const auto [scale, bias] = initializer.neuron(0, source, block.summaries[place]);
    for (size_t row = 0; row < basis_.rows(); ++row) {
      const double value = scale * block.projections[place][row] + bias * basis_[row][inputs_];
      (row < rank_ ? weights[row] : offsets[row - rank_])[j] = static_cast<T>(value);
    }
  }
  return offsets;
}

PlainLayer RowSpan::expand(const Initializer& initializer, const PlainLayer& initial,
                           const PlainLayer& current) const {
  const size_t neurons = initial.biases.size();
  PlainLayer full{inputs_, std::vector<double>(neurons * inputs_), std::vector<double>(neurons)};
  const View<double> weights{full.weights.data(), neurons, inputs_, inputs_};
  Matrix<double> moved(neurons, rank_);
  for (size_t j = 0; j < neurons; ++j) {
    full.biases[j] = initializer.start_neuron(0, j, weights.row(j));
    for (size_t i = 0; i < rank_; ++i) {
      moved[j][i] = current.weights[j * rank_ + i] - initial.weights[j * rank_ + i];
      full.biases[j] += moved[j][i] * basis_[i][inputs_];
    }
  }
  blas::multiply<double>(
      {weights, Strided<double>::plain(moved.view()), basis_.view().top(rank_), 1, weights});
  return full;
}

template Matrix<float> RowSpan::start(const Initializer&, Net<float>&);
template Matrix<double> RowSpan::start(const Initializer&, Net<double>&);

}  // namespace mlpsweep
