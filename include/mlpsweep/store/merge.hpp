#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "mlpsweep/base/steps.hpp"
#include "mlpsweep/store/reader.hpp"

namespace mlpsweep {

// Several files seen as one that holds each of their units once. Where a unit has several copies,
// it prefers one that did not fail, then the one with the fullest trace, then the first. Its memory
// does not grow with the number of units.
class Merge {
 public:
  explicit Merge(std::vector<Reader> readers);

  const Reader& first() const { return readers_.front(); }
  // Hands the files back. The merge cannot be used afterwards.
  std::vector<Reader> release() { return std::move(readers_); }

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
    // The copy that has the test outputs, which need not be the copy that gives the rest.
    Place outputs;
  };
  class Walk;

  RunRow run_of(const Pick& pick);
  Result result_of(const Pick& pick);

  std::vector<Reader> readers_;
  UnitedCatalog united_;
};

}  // namespace mlpsweep
