#pragma once

#include <span>
#include <vector>

#include "sample.hpp"

namespace mlpsweep::data {

// Rows of a sample are of one group if their keys differ by `reach` at most.
struct Grouping {
  std::vector<double> keys;
  double reach = 0;
  std::vector<size_t> withheld;    // Columns that would give a row's group away.
  std::vector<double> quantities;  // If the keys are numbers: the distinct ones, in order.
};

// How well the target is predicted from the nearest other row, and from the nearest row outside a
// row's own group. If rows are independent, it makes little difference.
struct NeighbourErrors {
  double outside = 0;
  bool shows_dependence = false;
};

class Neighbours {
 public:
  explicit Neighbours(const Sample& sample);  // It must outlive this.

  // Tries the first 500 of `rows`. Unless `needs_error`, it stops once dependence is ruled out.
  NeighbourErrors measure(const Grouping& grouping, std::span<const std::uint32_t> rows,
                          bool needs_error) const;

 private:
  void find_distances(size_t row, std::span<const size_t> withheld,
                      std::vector<float>& distances) const;

  const Sample& sample_;
  std::vector<std::vector<float>> inputs_;  // Numbers by rank, so that no scale or outlier rules.
  std::vector<float> target_;
};

}  // namespace mlpsweep::data
