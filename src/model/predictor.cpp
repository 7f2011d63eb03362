#include "mlpsweep/model/predictor.hpp"

#include <algorithm>
#include <future>
#include <numeric>

#include "mlpsweep/net/pass.hpp"

namespace mlpsweep {
namespace {

// With blocks this small, the scratch space of many members fits in the cache.
constexpr size_t predicted_block_rows = 48;
constexpr size_t least_rows_for_a_thread = 256;

// A Pass takes one or two rows by a shorter route that rounds differently. Short blocks are padded
// to this many, so that a row's outputs never depend on its place.
constexpr size_t least_block_rows = 3;

}  // namespace

// One thread's scratch space.
class Predictor::Worker {
 public:
  Worker(std::span<const Member> members, std::span<const Net<double>> nets)
      : members_(members),
        nets_(nets),
        no_targets_(predicted_block_rows, members.front().encoding.outputs.size()) {
    size_t most_inputs = 0;
    for (size_t m = 0; m < members.size(); ++m) {
      passes_.emplace_back(nets[m], predicted_block_rows);
      is_encoded_anew_.push_back(m == 0 || members[m].encoding != members[m - 1].encoding);
      most_inputs = std::max(most_inputs, members[m].encoding.inputs.size());
      total_weight_ += members[m].weight;
    }
    inputs_ = Matrix<double>(predicted_block_rows, most_inputs);
  }

  void predict(const Table& table, size_t first, size_t end, double* outputs) {
    for (; first < end; first += predicted_block_rows) {
      const size_t count = std::min(predicted_block_rows, end - first);
      rows_.assign(std::max(count, least_block_rows), static_cast<std::uint32_t>(first));
      std::iota(rows_.begin(), rows_.begin() + static_cast<std::ptrdiff_t>(count), first);
      const size_t width = no_targets_.columns();
      for (size_t m = 0; m < members_.size(); ++m)
        add_member(table, m, {outputs + first * width, count, width, width});
    }
  }

 private:
  void add_member(const Table& table, size_t m, View<double> sums) {
    const Encoding& encoding = members_[m].encoding;
    const View<double> inputs = inputs_.view().top(rows_.size()).left(encoding.inputs.size());
    if (is_encoded_anew_[m]) {
      // Kernels need zeros after a row's end, where a wider member may have left its inputs.
      for (size_t row = 0; row < inputs.rows; ++row)
        std::fill(inputs[row] + inputs.columns, inputs[row] + padded<double>(inputs.columns), 0);
      encode(table, rows_, encoding.inputs, inputs);
    }
    passes_[m].forward(nets_[m].parameters.data(), {inputs, no_targets_.view().top(inputs.rows)});
    const View<const double> outputs = passes_[m].outputs();
    const double share = members_[m].weight / total_weight_;
    for (size_t k = 0; k < sums.columns; ++k) {
      for (size_t row = 0; row < sums.rows; ++row)
        sums[row][k] += share * encoding.outputs[k].decode(outputs[k][row]);
    }
  }

  std::span<const Member> members_;
  std::span<const Net<double>> nets_;
  std::vector<Pass<double>> passes_;
  std::vector<bool> is_encoded_anew_;  // Members of one fold usually share an encoding.
  double total_weight_ = 0;
  Matrix<double> inputs_;
  Matrix<double> no_targets_;
  std::vector<std::uint32_t> rows_;
};

Predictor::Predictor(std::span<const Member> members, size_t threads)
    : members_(members), threads_(threads) {
  for (const Member& member : members) nets_.push_back(make_net<double>(member.net));
}

Predictor::Predictor(Predictor&&) noexcept = default;
Predictor::~Predictor() = default;

std::vector<double> Predictor::predict(const Table& table) {
  std::vector<double> outputs(table.rows * members_.front().encoding.outputs.size());
  const size_t threads = std::clamp<size_t>(table.rows / least_rows_for_a_thread, 1, threads_);
  while (workers_.size() < threads) workers_.emplace_back(members_, nets_);
  const auto work = [&](size_t share) {
    workers_[share].predict(table, table.rows * share / threads, table.rows * (share + 1) / threads,
                            outputs.data());
  };
  std::vector<std::future<void>> others;
  for (size_t share = 1; share < threads; ++share)
    others.push_back(std::async(std::launch::async, work, share));
  work(0);
  for (std::future<void>& other : others) other.get();
  return outputs;
}

}  // namespace mlpsweep
