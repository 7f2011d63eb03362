#include "mlpsweep/search/score.hpp"

#include "mlpsweep/base/error.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/select/interval.hpp"

namespace mlpsweep {

Examiner::Examiner(const Model& model, size_t threads)
    : predictor_(model.members, threads),
      truth_(model.schema),
      gives_probabilities_(model.gives_probabilities()) {}

void Examiner::add(const Table& rows) {
  const std::vector<double> outputs = predictor_.predict(rows);
  for (size_t row = 0; row < rows.rows; ++row) {
    const auto own = std::span(outputs).subspan(row * truth_.outputs(), truth_.outputs());
    if (truth_.add(rows.row(row))) {
      outputs_.insert(outputs_.end(), own.begin(), own.end());
    } else {
      ++rows_without_target_;
    }
  }
}

std::vector<std::string> Examiner::remarks() const {
  std::vector<std::string> remarks;
  if (rows_without_target_ > 0)
    remarks.push_back("Passed over " + counted(rows_without_target_, "row") + " with no target.");
  if (const double unknown = truth_.classifies() ? truth_.class_counts().back() : 0; unknown > 0) {
    remarks.push_back("The class is one that training never saw in " +
                      counted(std::llround(unknown), "row") + "; each counts as a mistake.");
  }
  return remarks;
}

Metrics Examiner::metrics() const {
  if (truth_.rows() == 0) throw InputError("no row has a target to score the model on");
  MetricTally tally(truth_);
  tally.add(outputs_);
  Metrics metrics = tally.result();
  if (!gives_probabilities_) metrics.log_loss = NAN;
  if (truth_.rows() < 2) return metrics;
  std::vector<BlockError> errors;
  for (size_t row = 0; row < truth_.rows(); ++row)
    errors.push_back({1, row_error(truth_, outputs_, row)});
  const auto [low, high] =
      mean_error_interval(errors, truth_.classifies(), static_cast<double>(errors.size()));
  metrics.error_low = truth_.readable(low);
  metrics.error_high = truth_.readable(high);
  return metrics;
}

}  // namespace mlpsweep
