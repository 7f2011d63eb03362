#pragma once

#include <optional>

#include "mlpsweep/h5/file.hpp"
#include "mlpsweep/select/answer.hpp"

// /selection, /targets, /importance, /predictions and /model.
namespace mlpsweep {

void write_answer(const h5::Group& root, const Answer& answer);
std::optional<Answer> read_answer(const h5::Group& root);

}  // namespace mlpsweep
