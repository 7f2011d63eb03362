#pragma once

#include <optional>
#include <span>
#include <vector>

#include "mlpsweep/store/reader.hpp"

namespace mlpsweep {

namespace h5 {
class File;
}

// Several files seen as one that holds each of their units once. Of a unit's copies it takes the
// one that did not fail and has the most trace. It holds an index of the runs, and never the runs.
class Merge {
 public:
  explicit Merge(
      std::vector<Reader> readers, Tick tick = [] {});

  const Catalog& catalog() const { return united_.catalog; }
  size_t size() const { return picks_.size(); }

  Run run(size_t row);
  std::vector<Summary> summary();

  std::optional<Answer> answer() const;  // That of the first file that has one.

  void write(const h5::File& file, const std::optional<Answer>& answer);

 private:
  struct Place {
    std::uint32_t reader = 0;
    std::uint32_t row = 0;
  };
  struct Pick {
    Entry entry;
    Place run;
    Place outputs;  // Another copy may be the one that has them.
  };

  void keep_best_copies();

  std::vector<Reader> readers_;
  Tick tick_;
  UnitedCatalog united_;
  std::vector<Pick> picks_;
};

}  // namespace mlpsweep
