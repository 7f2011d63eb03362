#pragma once

#include "mlpsweep/sweep/problem.hpp"
#include "mlpsweep/sweep/result.hpp"

namespace mlpsweep {

// What `trace = full` keeps under /details/<id>/.
std::vector<Array> detail_arrays(const Problem& problem, std::vector<PlainLayer> initial,
                                 std::vector<PlainLayer> final, Traces traces);

}  // namespace mlpsweep
