#pragma once

#include <string>
#include <string_view>

namespace mlpsweep {

extern const std::string_view version;
extern const std::string_view commit;  // Empty if the source was not a git checkout.

std::string libraries();  // With their versions.

}  // namespace mlpsweep
