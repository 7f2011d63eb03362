#pragma once

#include <string>

#include "mlpsweep/select/answer.hpp"

// What `tune` and `score` tell programs.
namespace mlpsweep::cli {

std::string json_text(const Answer& answer);
std::string json_text(const Metrics& metrics);

}  // namespace mlpsweep::cli
