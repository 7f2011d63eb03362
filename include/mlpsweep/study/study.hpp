#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "mlpsweep/farm/round.hpp"
#include "mlpsweep/store/store.hpp"
#include "mlpsweep/sweep/grid.hpp"

namespace mlpsweep {

struct Progress {
  size_t done = 0;
  size_t total = 0;
  double seconds_left = 0;
};

// Who asked for a study, and how to tell them of it.
struct Caller {
  Cluster& cluster;
  Stopwatch since_start;
  std::string command;
  std::string job_text;
  std::function<void(const std::string&)> say;
  std::function<void(const Progress&)> show;
};

// How a launch went.
struct Outcome {
  size_t planned = 0;
  size_t run = 0;
  size_t left = 0;
  size_t failed = 0;
  std::string failures;
  size_t workers = 0;
  double busy_seconds = 0;   // Summed over units.
  double round_seconds = 0;  // Wall time with units under way.
  bool signalled = false;
  std::vector<std::pair<Config, double>> too_long;  // With the seconds of a unit.
};

// One launch on one results file: runs whatever units the file lacks, a round at a time.
class Study {
 public:
  // Throws an InputError, before any training, if the output or the machine will not do.
  Study(Caller& caller, Sweep& sweep, const std::string& output);

  // `units` are in order. `observe` sees the result of each, whether it was stored or is run now.
  // False if the round stopped with units left.
  bool run(std::vector<Unit> units, const std::function<void(const Result&)>& observe = {});

  // Work for rank 0 alone that stops as a round does, by throwing Interrupted. False if it did.
  bool run_here(const std::function<void(const std::stop_token&)>& work);

  std::optional<Answer> stored_answer() const;

  Outcome finish(const std::optional<Answer>& answer = {});

 private:
  double seconds_left() const;
  void train(Scheduler& scheduler, const std::function<void(const Result&)>& observe);

  Caller& caller_;
  Sweep& sweep_;
  size_t threads_;
  Output output_;
  size_t damaged_at_start_;
  std::vector<Reader> done_;  // The output as the launch found it, and any file to skip.
  Store store_;
  Outcome outcome_;
};

}  // namespace mlpsweep
