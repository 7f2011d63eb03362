#pragma once

#include "mlpsweep/h5/file.hpp"
#include "mlpsweep/model/model.hpp"

// /model. A model of one net has its arrays in the group itself, and others in `nets/0` and on.
namespace mlpsweep {

void write_model(const h5::Group& group, const Model& model);

// Throws h5::Error unless the parts fit together, so that a prediction can trust every index.
Model read_model(const h5::Group& group);

}  // namespace mlpsweep
