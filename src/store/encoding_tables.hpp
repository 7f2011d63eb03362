#pragma once

#include <span>
#include <vector>

#include "mlpsweep/encode/encoding.hpp"
#include "mlpsweep/h5/file.hpp"

// The tables `inputs`, `outputs` and `knots`, which hold a model's encodings end to end.
namespace mlpsweep {

void write_encodings(const h5::Group& group, const Schema& schema,
                     std::span<const Encoding* const> encodings);

// Throws h5::Error if a feature does not fit the schema.
std::vector<Encoding> read_encodings(const h5::Group& group, const Schema& schema);

}  // namespace mlpsweep
