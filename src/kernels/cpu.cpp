#include "mlpsweep/kernels/cpu.hpp"

#include "targets.hpp"

#include <cblas.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hwy/highway.h>
#if HWY_ARCH_X86
#include <pmmintrin.h>
#endif

#include <cstdlib>

#include "mlpsweep/base/error.hpp"
#include "mlpsweep/base/text.hpp"

// Only some builds of OpenBLAS export these, so they may be null.
extern "C" {
[[gnu::weak]] int blas_thread_shutdown_();
[[gnu::weak]] void gotoblas_dynamic_init();
[[gnu::weak]] void gotoblas_dynamic_quit();
}

namespace mlpsweep {

std::vector<std::string> simd_targets() {
  std::vector<std::string> result;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    result.push_back(lower(hwy::TargetName(target)));
  }
  // Asking makes Highway 1.0 choose again, and overlook the targets that were disabled.
  hwy::GetChosenTarget().Update(hwy::SupportedTargets());
  return result;
}

void use_simd_target(std::string_view name) {
  hwy::DisableTargets(0);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    if (lower(hwy::TargetName(target)) == lower(name)) return hwy::DisableTargets(target - 1);
  }
  throw InputError(fmt::format("this CPU has no SIMD target \"{}\"; it has {}", name,
                               fmt::join(simd_targets(), ", ")));
}

std::string kernel_names() {
  return fmt::format("{}, OpenBLAS {}", simd_targets().front(), openblas_get_corename());
}

std::string kernel_libraries() {
  return fmt::format("OpenBLAS {}, Highway {}.{}.{}", split(openblas_get_config(), ' ').at(1),
                     HWY_MAJOR, HWY_MINOR, HWY_PATCH);
}

void prepare_blas() {
  openblas_set_num_threads(1);
  // Its idle threads would spin for a tenth of a second, which is the whole of a small sweep.
  if (blas_thread_shutdown_ != nullptr) blas_thread_shutdown_();

  // An old OpenBLAS takes a new CPU for a Pentium 4, and runs several times slower.
  const bool misjudged =
      lower(openblas_get_corename()) == "prescott" && (hwy::SupportedTargets() & HWY_AVX2) != 0;
  if (!misjudged || gotoblas_dynamic_init == nullptr) return;
  setenv("OPENBLAS_CORETYPE", (hwy::SupportedTargets() & HWY_AVX3) != 0 ? "SkylakeX" : "Haswell",
         0);
  gotoblas_dynamic_quit();
  gotoblas_dynamic_init();
}

#if HWY_ARCH_X86
FlushDenormals::FlushDenormals() : saved_(_mm_getcsr()) {
  _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
}
FlushDenormals::~FlushDenormals() { _mm_setcsr(saved_); }
#else
FlushDenormals::FlushDenormals() = default;
FlushDenormals::~FlushDenormals() = default;
#endif

}  // namespace mlpsweep
