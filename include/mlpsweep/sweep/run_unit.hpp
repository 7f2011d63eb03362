#pragma once

#include <optional>
#include <stop_token>

#include "mlpsweep/model/model.hpp"
#include "mlpsweep/sweep/problem.hpp"
#include "mlpsweep/sweep/result.hpp"

namespace mlpsweep {

// Trains one net. Divergence is a result; being asked to stop throws Interrupted. The problem
// changes only in what it caches.
Result run_unit(const Config& config, Problem& problem, const Unit& unit, const Keep& keep,
                const std::stop_token& interrupt);

// Trains the config's net on every row, and returns it with the weights of its least training loss.
Model refit(Config config, const Source& source, std::int32_t epochs,
            const std::stop_token& interrupt);

// A worker's state: the last problem that it prepared.
class Workbench {
 public:
  // A unit that throws has the result `failed`; one that is interrupted has none.
  std::optional<Result> run(const Job& job, const Unit& unit, const std::stop_token& interrupt);

 private:
  std::optional<Problem> problem_;
  std::uint64_t key_ = 0;
};

}  // namespace mlpsweep
