#include "mlpsweep/store/results.hpp"

#include "mlpsweep/store/output.hpp"
#include "mlpsweep/store/resume.hpp"

namespace mlpsweep {

std::vector<Summary> Results::summary() const {
  Summariser summariser(catalog.configs);
  for (const Result& result : units) summariser.add(result.run);
  return summariser.finish();
}

void save(const Results& results, const std::string& path, const std::optional<Answer>& answer) {
  Output output(path);
  check_same_data(results.catalog.datasets, output.take_found());
  output.attempt([&] { output.add(results, answer); });
}

double effort_of(const Result& result) {
  return static_cast<double>(result.bytes()) + (result.details.empty() ? 0 : effort_of_details);
}

}  // namespace mlpsweep
