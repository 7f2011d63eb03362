#pragma once

#include <string>

#include "mlpsweep/select/answer.hpp"

// What `tune` and `score` tell people. The text may hold column names as the user wrote them.
namespace mlpsweep {

std::string answer_text(const Answer& answer);
std::string metrics_text(const Metrics& metrics);

}  // namespace mlpsweep
