#pragma once

#include <string>
#include <vector>

#include "mlpsweep/model/model.hpp"

namespace mlpsweep {

// Counts what new rows hold that a model's training did not prepare it for.
class Novelty {
 public:
  explicit Novelty(const Model& model);

  void add(const Table& rows);
  std::vector<std::string> remarks() const;  // A sentence for each column that needs one.

 private:
  struct ColumnTally {
    const Column* column = nullptr;
    double low = 0;  // Usual values lie between these. A label that training never saw is -1.
    double high = HUGE_VAL;
    long long unusual = 0;
    long long missing = 0;
  };

  std::vector<ColumnTally> tallies_;
  long long rows_ = 0;
};

}  // namespace mlpsweep
