#pragma once

#include <span>
#include <vector>

#include "mlpsweep/model/member.hpp"

namespace mlpsweep {

// Runs members on rows. A row's outputs do not depend on the rows around it, to the last bit.
class Predictor {
 public:
  // The members must outlive it. Their weights need not sum to 1.
  explicit Predictor(std::span<const Member> members, size_t threads = 1);
  Predictor(Predictor&&) noexcept;
  ~Predictor();

  // Rows x outputs, row-major, for a table whose values lie as the training table's did.
  std::vector<double> predict(const Table& table);

 private:
  class Worker;

  std::span<const Member> members_;
  size_t threads_;
  std::vector<Net<double>> nets_;
  std::vector<Worker> workers_;
};

}  // namespace mlpsweep
