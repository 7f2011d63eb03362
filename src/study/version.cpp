#include "mlpsweep/study/version.hpp"

#include <fmt/format.h>

#include "mlpsweep/h5/file.hpp"
#include "mlpsweep/kernels/cpu.hpp"

namespace mlpsweep {

const std::string_view version = MLPSWEEP_VERSION;
const std::string_view commit = MLPSWEEP_COMMIT;

std::string libraries(const Placement& placement) {
  return fmt::format("{}{}{}, {}", placement.library, placement.library.empty() ? "" : ", ",
                     h5::library_version(), kernel_libraries());
}

}  // namespace mlpsweep
