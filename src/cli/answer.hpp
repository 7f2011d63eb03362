#pragma once

#include <string>

#include "mlpsweep/select/answer.hpp"

// The answer of `tune`, for people and for programs.
namespace mlpsweep::cli {

std::string screen_text(const Selection& selection);
std::string json_text(const Selection& selection);

}  // namespace mlpsweep::cli
