#pragma once

#include "command.hpp"

// What the commands that train say before and after.
namespace mlpsweep::cli {

std::string describe_data(const Workload& workload);

// Names a config in a message, as in "sgd on 4 inputs and 3 outputs, hidden 8, rate 0.1".
std::string short_name(const Config& config);

// Says how the launch went and, if work is left, how to go on.
Exit conclude(const Outcome& outcome, const Caller& caller);

}  // namespace mlpsweep::cli
