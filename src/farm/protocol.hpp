#pragma once

#include <string>
#include <vector>

#include "mlpsweep/farm/cluster.hpp"
#include "mlpsweep/sweep/result.hpp"

// What rank 0 and the other ranks tell each other. A round is `begin`, the job, batches one way and
// reports the other, and `end` once every batch has been answered.
namespace mlpsweep {

struct Orders {
  size_t threads = 1;
  std::string simd;
};

// One worker's news. Rank r has workers r x threads and on.
struct Report {
  size_t worker = 0;
  std::vector<Result> results;
  int ended_batches = 0;
  std::vector<Unit> handed_back;
  bool interrupted = false;

  static void fields(auto&& field) {
    field(Field{"worker"}, &Report::worker);
    field(Field{"results"}, &Report::results);
    field(Field{"ended_batches"}, &Report::ended_batches);
    field(Field{"handed_back"}, &Report::handed_back);
    field(Field{"interrupted"}, &Report::interrupted);
  }
};

// For all ranks together: gives each the job and the orders that rank 0 has.
void share_job(Cluster& cluster, Job& job, Orders& orders);

}  // namespace mlpsweep
