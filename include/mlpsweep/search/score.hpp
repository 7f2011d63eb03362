#pragma once

#include <string>
#include <vector>

#include "mlpsweep/model/model.hpp"
#include "mlpsweep/model/predictor.hpp"
#include "mlpsweep/select/metrics.hpp"

namespace mlpsweep {

// Measures a model on new rows that have their targets, a block of rows at a time.
class Examiner {
 public:
  Examiner(const Model& model, size_t threads);

  void add(const Table& rows);
  std::vector<std::string> remarks() const;  // On rows with no target, or with an unknown class.

  // The interval takes the rows for independent. Throws an InputError if there are none.
  Metrics metrics() const;

 private:
  Predictor predictor_;
  Truth truth_;
  std::vector<double> outputs_;
  bool gives_probabilities_;
  long long rows_without_target_ = 0;
};

}  // namespace mlpsweep
