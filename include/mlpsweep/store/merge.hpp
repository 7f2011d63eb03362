#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "mlpsweep/base/steps.hpp"
#include "mlpsweep/store/reader.hpp"

namespace mlpsweep {

// Several files seen as one that holds each of their units once. Of a unit's copies it takes the
// first of those that did not fail and have the most trace. It holds nothing for each unit.
class Merge {
 public:
  explicit Merge(std::vector<Reader> readers);

  const Reader& first() const { return readers_.front(); }
  std::vector<Reader> release() { return std::move(readers_); }  // It is of no use after this.

  const Catalog& catalog() const { return united_.catalog; }
  void for_each_run(const std::function<void(const RunRow&)>& visit);
  std::vector<Summary> summary();
  std::optional<Answer> answer() const;  // That of the first file that has one.

  // The arguments must outlive the steps.
  Steps write(const h5::File& file, const std::optional<Answer>& answer);

 private:
  struct Place {
    size_t reader = 0;
    size_t row = 0;
  };
  struct Pick {
    Entry entry;
    Place run;
    Place outputs;  // Another copy may be the one that has them.
  };
  class Walk;

  RunRow run_of(const Pick& pick);
  Result result_of(const Pick& pick);

  std::vector<Reader> readers_;
  UnitedCatalog united_;
};

}  // namespace mlpsweep
