#include "mlpsweep/store/inbox.hpp"

#include <algorithm>

#include "writer.hpp"

namespace mlpsweep {
namespace {

constexpr size_t most_failure_text = 1000;

// Sorts results by unit, and keeps one of each, since a search may ask for a unit twice. The copy
// is chosen as in a merge.
std::vector<Result> in_order(std::vector<Result>& results) {
  std::vector<std::pair<Unit, Result*>> order;
  order.reserve(results.size());
  for (Result& result : results) order.emplace_back(result.run.unit(), &result);
  std::ranges::sort(order);
  std::vector<Result> sorted;
  sorted.reserve(results.size());
  for (const auto& [unit, result] : order) {
    if (sorted.empty() || sorted.back().run.unit() != unit) {
      sorted.push_back(std::move(*result));
      continue;
    }
    if (worth(result->run) > worth(sorted.back().run)) std::swap(*result, sorted.back());
    if (sorted.back().test_outputs.empty()) sorted.back().test_outputs = result->test_outputs;
  }
  return sorted;
}

}  // namespace

std::int32_t Inbox::add(const Dataset& dataset) {
  const auto place =
      std::ranges::find(datasets_, dataset.digest, &Dataset::digest) - datasets_.begin();
  if (place == std::ssize(datasets_)) datasets_.push_back(dataset);
  return static_cast<std::int32_t>(place);
}

void Inbox::add(const Workload& workload, Result result) {
  ++launch_.units_run;
  std::string& failures = launch_.failures;
  const bool is_new_failure =
      !result.failure.empty() && failures.find(result.failure) == std::string::npos;
  if (is_new_failure && failures.size() < most_failure_text) {
    failures += (failures.empty() ? "" : "; ") + result.failure;
  }
  const Config& config = workload.config_of(result.run.unit());
  const auto [place, is_new] = places_.try_emplace(config.id, configs_.size());
  if (is_new) configs_.emplace_back(config).dataset = add(workload.source_of(config).dataset);
  result.run.config = place->second;
  const Result& kept = waiting_.emplace_back(Result{.run = result.run,
                                                    .curve = std::move(result.curve),
                                                    .test_outputs = std::move(result.test_outputs),
                                                    .details = std::move(result.details)});
  bytes_ += static_cast<double>(kept.bytes());
  effort_ += effort_of(kept);
}

Results Inbox::take() {
  launch_.seconds = since_start_.seconds();
  launch_.ended = utc_now();
  const Catalog own{datasets_, std::exchange(configs_, {}), {launch_}};
  UnitedCatalog sorted = unite(std::array{&own});
  for (Result& result : waiting_)
    result.run.config = sorted.renumberings.front().configs[static_cast<size_t>(result.run.config)];
  Results results{std::move(sorted.catalog), in_order(waiting_)};
  waiting_.clear();
  places_.clear();
  bytes_ = effort_ = 0;
  return results;
}

}  // namespace mlpsweep
