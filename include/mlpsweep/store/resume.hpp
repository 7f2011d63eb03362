#pragma once

#include <functional>
#include <span>
#include <vector>

#include "mlpsweep/store/reader.hpp"

// What files already hold of a workload.
namespace mlpsweep {

// Units, and how much is to be kept of each.
struct Request {
  Request(const Workload& workload, std::vector<Unit> wanted);

  std::vector<std::int64_t> config_ids;  // What the units' config numbers stand for.
  Keep keep;
  std::vector<Unit> units;  // In order.
};

// Finds units in files, in a time that depends on what is asked and not on the files' size.
class StoredUnits {
 public:
  using Found = std::function<void(const Result&)>;

  explicit StoredUnits(std::vector<Reader> files = {});

  const std::vector<Reader>& files() const { return files_; }

  // Removes the units that the files hold as fully as is asked. If `found` is given it gets each of
  // them, with its run and test outputs.
  void remove_done(Request& request, const Found& found = {});
  // Like remove_done(), but it also removes the units that are recorded as failed.
  void remove_recorded(Request& request);

  // The mean time of a config's units; NaN if the files have none.
  double seconds_seen(std::int64_t config_id) const;

 private:
  struct Holding {
    std::int64_t config_id = 0;
    size_t file = 0;
    ConfigRows rows;
    double mean_seconds = 0;
  };

  std::span<const Holding> holdings_of(std::int64_t config_id) const;
  void remove(Request& request, bool failed_too, const Found& found);

  std::vector<Reader> files_;
  std::vector<Holding> holdings_;  // By config id.
};

std::vector<Dataset> datasets_of(const Workload& workload);

// Throws an InputError if the files ran on other contents of one of these data files.
void check_same_data(std::span<const Dataset> datasets, std::span<const Reader> files);

// Whether the file knows any of these tables under another path, or in other bytes.
bool has_moved(std::span<const Dataset> datasets, const Reader& file);

}  // namespace mlpsweep
