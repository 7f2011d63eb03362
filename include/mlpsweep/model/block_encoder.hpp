#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mlpsweep/encode/encoding.hpp"
#include "mlpsweep/kernels/kernels.hpp"

namespace mlpsweep {

// Gives exactly the values that encode() does, but is several times faster for two common stretches
// of features: scaled numbers from neighbouring columns, and the labels of one column. That makes
// it cheap enough to encode a batch each time that it is needed.
template <class T>
class BlockEncoder {
 public:
  // The features must outlive it.
  explicit BlockEncoder(std::span<const Feature> features);

  // Writes one row of `result` for each of `rows`.
  void write(const Table& table, std::span<const std::uint32_t> rows, View<T> result) const;

 private:
  enum class Form { numbers, labels, other };

  struct Stretch {
    Form form;
    size_t first;
    std::span<const Feature> features;
    Matrix<double> scaling{};           // For numbers: see Kernels::scale_numbers.
    std::vector<T> unset{};             // For labels: each feature's value for another label,
    std::vector<std::int32_t> place{};  // and each label's feature, or -1.
  };

  static Stretch longest_stretch(std::span<const Feature> features, size_t first);
  void write_labels(const Stretch& stretch, const Table& table, std::span<const std::uint32_t> rows,
                    View<T> result) const;

  std::vector<Stretch> stretches_;
};

}  // namespace mlpsweep
