#include "mlpsweep/study/version.hpp"

#include <fmt/format.h>

#include "mlpsweep/farm/cluster.hpp"
#include "mlpsweep/h5/file.hpp"
#include "mlpsweep/kernels/cpu.hpp"

namespace mlpsweep {

const std::string_view version = MLPSWEEP_VERSION;
const std::string_view commit = MLPSWEEP_COMMIT;

std::string libraries() {
  return fmt::format("{}, {}, {}", Cluster::library_version(), h5::library_version(),
                     kernel_libraries());
}

}  // namespace mlpsweep
