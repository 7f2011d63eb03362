#pragma once

#include <string>
#include <string_view>

#include "mlpsweep/farm/cluster.hpp"

namespace mlpsweep {

extern const std::string_view version;
extern const std::string_view commit;  // Empty if the source was not a git checkout.

std::string libraries(const Placement& placement);  // With their versions.

}  // namespace mlpsweep
