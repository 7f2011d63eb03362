#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "mlpsweep/data/frame.hpp"
#include "mlpsweep/model/predictor.hpp"
#include "mlpsweep/store/results.hpp"
#include "watch.hpp"

namespace mlpsweep::python {

// A table in memory or, if there is none, in a file.
struct NewRows {
  const Frame* frame = nullptr;
  std::string path;
  ReadOptions spelling;
};

// What Python's `Model` holds. Any number of threads may use one.
class TunedModel {
 public:
  TunedModel(Answer answer, Results search);

  const Answer& answer() const { return answer_; }

  // For each row its outputs; then, given a coverage, the low and high end of each one's interval.
  std::vector<double> predict(const NewRows& rows, std::optional<double> coverage, Watch& watch);
  Metrics score(const NewRows& rows, Watch& watch) const;

  void save(const std::string& path, bool with_search) const;

 private:
  Answer answer_;
  Results search_;  // Empty if the search was not run here, or has a file of its own.
  std::mutex predictor_in_use_;
  Predictor predictor_;
};

}  // namespace mlpsweep::python
