#pragma once

#include <string>
#include <vector>

#include "mlpsweep/farm/cluster.hpp"
#include "mlpsweep/sweep/result.hpp"

// What rank 0 and the other ranks tell each other. Each table is sent once, as a `source`. A round
// is `begin`, batches one way and reports the other, and `end` once every batch has been answered.
namespace mlpsweep {

// A rank reports at least this often during a round, so that its silence means something.
inline constexpr double report_seconds = 5;

// The message `begin` holds these, followed by the round's configs.
struct Orders {
  size_t threads = 1;
  std::string simd;
  Keep keep;
  std::vector<std::string> sources;  // Their digests.

  static void fields(auto&& field) {
    field(Field{"threads"}, &Orders::threads);
    field(Field{"simd"}, &Orders::simd);
    field(Field{"keep"}, &Orders::keep);
    field(Field{"sources"}, &Orders::sources);
  }
};

// One worker's news. Workers are numbered across ranks, so rank r's begin at r x threads.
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

// Rank 0 announces the same bytes to every other rank, and each passes the message to `hear`.
void announce(Cluster& cluster, Tag tag, const std::string& bytes = {});
std::string hear(Cluster& cluster, const Message& announcement);

// All ranks call this together. It points the table at the node's one copy of rank 0's values.
void share_values(Cluster& cluster, Source& source);

}  // namespace mlpsweep
