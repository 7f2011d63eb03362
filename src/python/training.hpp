#pragma once

#include <map>
#include <memory>
#include <string>

#include "mlpsweep/search/lineup.hpp"
#include "model.hpp"
#include "watch.hpp"

namespace mlpsweep::python {

using Keywords = std::map<std::string, std::string>;  // Settings, as they would be typed.

Settings settings_of(const Keywords& keywords);

// The arguments of `mlpsweep.run` or `mlpsweep.tune`.
struct TrainingCall {
  const Frame* frame = nullptr;  // If there is none, the settings name the data.
  Keywords keywords;
  std::string job_file;
  std::string output;
};

// With an output, the results are in that file and not here.
Results run_sweep(const TrainingCall& call, Watch& watch);

// Null if the watch or the time limit stopped the search.
std::unique_ptr<TunedModel> tune_table(const TrainingCall& call, const TuneOptions& options,
                                       Watch& watch);

}  // namespace mlpsweep::python
