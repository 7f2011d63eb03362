#include "mlpsweep/store/store.hpp"

#include <algorithm>
#include <unordered_map>

#include "writer.hpp"

namespace mlpsweep {
namespace {

constexpr double save_seconds = 1;
constexpr double first_save_seconds = 0.5;  // Even of nothing, so that readers find a file.
constexpr size_t most_waiting_bytes = size_t{32} << 20;
constexpr size_t parts_in_a_tier = 32;
constexpr double merge_share = 0.01;
constexpr double most_growth = 4;
constexpr double least_seconds_between_merges = 5;
constexpr double merge_overhead_bytes = 1e7;  // What any merge costs, in bytes that take as long.
constexpr double assumed_merge_seconds_per_byte = 3e-9;
constexpr size_t most_failure_text = 1000;

// Only the configs that the results use, since a grid may have a million. Renumbers the results.
Catalog catalog_for(const Job& job, std::vector<Result>& results) {
  Catalog catalog;
  for (const Source& source : job.sources) catalog.datasets.push_back(source.dataset);
  std::unordered_map<std::int32_t, std::int32_t> places;
  for (Result& result : results) {
    const auto [place, is_new] = places.try_emplace(result.run.config, places.size());
    if (is_new) catalog.configs.push_back(job.config_of(result.run.unit()));
    result.run.config = place->second;
  }
  return catalog;
}

}  // namespace

Store::Store(Output& output, const Job& job, Launch launch)
    : output_(output),
      job_(job),
      launch_(std::move(launch)),
      has_file_(exists(output.path())),
      tiers_{output.parts()},
      bytes_on_disk_(output.bytes()),
      bytes_at_merge_(bytes_on_disk_),
      merge_seconds_per_byte_(assumed_merge_seconds_per_byte) {}

void Store::add(Result result) {
  ++launch_.units_run;
  --launch_.units_left;
  std::string& failures = launch_.failures;
  if (failures.size() < most_failure_text && failures.find(result.failure) == std::string::npos) {
    failures += (failures.empty() ? "" : "; ") + result.failure;
  }
  waiting_bytes_ += result.bytes();
  waiting_.push_back(std::move(result));
  if (waiting_bytes_ > most_waiting_bytes) save();
}

void Store::save_if_due() {
  if (since_save_.seconds() > (has_file_ ? save_seconds : first_save_seconds)) save();
}

void Store::save() {
  if (!has_file_ || !waiting_.empty()) write_part();
}

void Store::write_part() {
  since_save_.restart();
  bytes_on_disk_ += static_cast<double>(waiting_bytes_);
  const auto fill = [&](const h5::File& file) { write_waiting(file, {}); };
  if (has_file_) {
    tiers_.front().push_back(output_.add_part(fill));
  } else {
    output_.create(fill);
    has_file_ = true;
  }
}

double Store::expected_merge_seconds() const {
  return (merge_overhead_bytes + bytes_on_disk_) * merge_seconds_per_byte_;
}

// When results come fast a merge is never cheap, and readers would wait for the job's end. Merges
// at each fourfold growth copy, in all, at most a third more than the last of them does.
bool Store::is_merge_due() const {
  const double waited = since_merge_.seconds();
  return expected_merge_seconds() < merge_share * waited ||
         (waited > least_seconds_between_merges && bytes_on_disk_ > most_growth * bytes_at_merge_);
}

void Store::tidy(const Tick& tick) {
  if (!has_file_ || tiers_.front().empty()) return;
  if (is_merge_due()) return merge_all({}, tick);
  for (size_t tier = 0; tiers_[tier].size() >= parts_in_a_tier; ++tier) {
    std::filesystem::path merged = output_.merge_parts(std::exchange(tiers_[tier], {}), tick);
    tiers_.resize(std::max(tiers_.size(), tier + 2));
    tiers_[tier + 1].push_back(std::move(merged));
  }
}

void Store::finish(const std::optional<Answer>& answer) {
  if (!has_file_ && output_.parts().empty()) {
    output_.create([&](const h5::File& file) { write_waiting(file, answer); });
    has_file_ = true;
    return;
  }
  save();
  waiting_.shrink_to_fit();
  if (answer || !output_.parts().empty()) merge_all(answer, [] {});
}

void Store::merge_all(const std::optional<Answer>& answer, const Tick& tick) {
  const Stopwatch took;
  bytes_at_merge_ = bytes_on_disk_ = output_.bytes();
  tiers_.assign(1, {});
  output_.merge_all({}, answer, tick);
  merge_seconds_per_byte_ = took.seconds() / (merge_overhead_bytes + bytes_at_merge_);
  since_merge_.restart();
}

void Store::write_waiting(const h5::File& file, const std::optional<Answer>& answer) {
  launch_.seconds = since_start_.seconds();
  launch_.ended = utc_now();
  Catalog own = catalog_for(job_, waiting_);
  own.launches = {launch_};
  const UnitedCatalog sorted = unite(std::array<const Catalog*, 1>{&own});

  Extent extent{.runs = waiting_.size()};
  std::vector<std::pair<Unit, const Result*>> order;
  order.reserve(waiting_.size());
  for (Result& result : waiting_) {
    result.run.config = sorted.renumberings.front().configs[static_cast<size_t>(result.run.config)];
    extent.curve_points += result.curve.size();
    extent.test_outputs += result.test_outputs.size();
    order.emplace_back(result.run.unit(), &result);
  }
  std::ranges::sort(order);
  Writer writer(file, sorted.catalog, extent);
  for (const auto& [unit, result] : order) writer.add(*result);
  writer.finish(answer);
  waiting_.clear();
  waiting_bytes_ = 0;
}

}  // namespace mlpsweep
