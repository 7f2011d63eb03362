#pragma once

#include <list>
#include <optional>
#include <stop_token>

#include "mlpsweep/sweep/prepared_rows.hpp"
#include "mlpsweep/sweep/result.hpp"

namespace mlpsweep {

// Runs units for one worker, and keeps the rows that it has prepared for later units to use.
class Workbench {
 public:
  // A unit that throws has the result `failed`; one that is interrupted has none.
  std::optional<Result> run(const Workload& workload, const Unit& unit,
                            const std::stop_token& interrupt);

 private:
  // Beside the rows in use, earlier ones are kept within these limits: a search returns to its
  // folds.
  static constexpr size_t most_spare_sets = 16;
  static constexpr size_t most_spare_bytes = size_t{16} << 20;

  struct Held {
    std::uint64_t key;
    PreparedRows rows;
  };

  PreparedRows& rows_for(std::uint64_t key, const RowRecipe& recipe, const Source& source,
                         const Unit& unit);

  std::list<Held> held_;  // The most recently used come first.
};

}  // namespace mlpsweep
