#pragma once

namespace mlpsweep::cli {

// Undoes or guards against what the process's surroundings could do to a launch. Call it first.
void prepare_process();

}  // namespace mlpsweep::cli
