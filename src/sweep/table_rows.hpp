#pragma once

#include <algorithm>
#include <memory>

#include "mlpsweep/model/block_encoder.hpp"
#include "mlpsweep/sweep/prepared_rows.hpp"

namespace mlpsweep {

// Encodes prepared rows straight from the table, which all workers of a node share.
template <class T>
class TableRows final : public RowSource<T> {
 public:
  explicit TableRows(const PreparedRows& prepared)
      : prepared_(prepared),
        target_features_(prepared.target_features()),
        input_encoder_(std::span(prepared.encoding.inputs).first(prepared.inputs)),
        target_encoder_(target_features_),
        inputs_(block_rows, prepared.inputs),
        targets_(block_rows, target_features_.size()) {}

  void write(std::span<const std::uint32_t> places, const InputsAndTargets<T>& to) override {
    const size_t count = to.inputs.rows;
    const auto look_up = [&](const RowNumbers& order) {
      rows_.clear();
      for (const std::uint32_t place : places) rows_.push_back(order[place]);
    };
    look_up(prepared_.target_rows());
    target_encoder_.write(prepared_.table, std::span(rows_).first(count), to.targets);
    if (!prepared_.donors.empty()) look_up(prepared_.order);
    input_encoder_.write(prepared_.table, std::span(rows_).first(count), to.inputs);
    for (const std::uint32_t row : std::span(rows_).subspan(count)) prefetch(row);
  }

  InputsAndTargets<T> block(size_t first, size_t count) override {
    const InputsAndTargets<T> to{inputs_.view().top(count), targets_.view().top(count)};
    input_encoder_.write(prepared_.table, std::span(prepared_.order).subspan(first, count),
                         to.inputs);
    target_encoder_.write(prepared_.table, std::span(prepared_.target_rows()).subspan(first, count),
                          to.targets);
    return to;
  }

 private:
  // Prefetches the start of a row and its last value, and leaves the rest to the CPU's own
  // prefetcher. It must be inlined, since GCC drops a call that only prefetches.
  [[gnu::always_inline]] void prefetch(std::uint32_t row) const {
    const std::span<const double> values = prepared_.table.row(row);
    for (size_t j = 0; j < std::min(values.size(), 16 * padded<double>(1)); j += padded<double>(1))
      __builtin_prefetch(&values[j], 0, 2);
    __builtin_prefetch(&values.back(), 0, 2);
  }

  const PreparedRows& prepared_;
  std::vector<Feature> target_features_;
  BlockEncoder<T> input_encoder_;
  BlockEncoder<T> target_encoder_;
  Matrix<T> inputs_;
  Matrix<T> targets_;
  RowNumbers rows_;
};

// All prepared rows as a net takes them, whether they are held or are encoded block by block.
template <class T>
struct LoadedRows {
  explicit LoadedRows(const PreparedRows& prepared) {
    const auto& values = std::get<PreparedRows::Values<T>>(prepared.values);
    const size_t count = prepared.order.size();
    const size_t columns = prepared.labels.size() / count;
    all = {.inputs = values.inputs.view(),
           .targets = values.targets.view(),
           .weights = values.weights.empty() ? nullptr : values.weights.data(),
           .labels = {prepared.labels.data(), count, columns, columns}};
    if (values.inputs.rows() > 0) return;
    source = std::make_unique<TableRows<T>>(prepared);
    all.inputs = {nullptr, count, prepared.inputs, 0};
    all.targets = {nullptr, count, prepared.encoding.outputs.size(), 0};
    all.source = source.get();
  }

  std::unique_ptr<TableRows<T>> source;
  Rows<T> all;
};

}  // namespace mlpsweep
