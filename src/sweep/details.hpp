#pragma once

#include "mlpsweep/sweep/prepared_rows.hpp"
#include "mlpsweep/sweep/result.hpp"

namespace mlpsweep {

// All of a net's weights at one moment, unreduced, and with the gates apart.
struct Snapshot {
  std::vector<PlainLayer> layers;
  PlainEmbedding embedding;
  std::vector<double> gates;
};

// What `trace = full` keeps under /details/<id>/.
std::vector<Array> detail_arrays(const PreparedRows& prepared, Snapshot initial, Snapshot final,
                                 Traces traces);

}  // namespace mlpsweep
