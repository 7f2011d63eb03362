#include "mlpsweep/kernels/cpu.hpp"

#include "targets.hpp"

#include <cblas.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hwy/highway.h>
#if HWY_ARCH_X86
#include <pmmintrin.h>
#endif

#include <cmath>
#include <cstdlib>
#include <mutex>

#include "mlpsweep/base/error.hpp"
#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/kernels/kernels.hpp"

// Only some builds of OpenBLAS export these, so they may be null.
extern "C" {
[[gnu::weak]] int blas_thread_shutdown_();
[[gnu::weak]] void* blas_memory_alloc(int);
[[gnu::weak]] void blas_memory_free(void*);
[[gnu::weak]] void gotoblas_dynamic_init();
[[gnu::weak]] void gotoblas_dynamic_quit();
}

namespace mlpsweep {
namespace {

// An OpenMP build of OpenBLAS asks OpenMP how many threads to use, and OpenMP keeps that number for
// each calling thread. Such a build may replace ours at run time, so the calls are looked up then.
int exchange_openmp_threads(int threads) {
  static const auto get = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "omp_get_max_threads"));
  static const auto set =
      reinterpret_cast<void (*)(int)>(dlsym(RTLD_DEFAULT, "omp_set_num_threads"));
  if (get == nullptr || set == nullptr) return threads;
  const int before = get();
  set(threads);
  return before;
}

// OpenBLAS's own count is one for the whole process, so the last OneBlasThread restores it.
struct {
  std::mutex mutex;
  int holders = 0;
  int threads = 1;
  size_t buffers = 0;
} blas_setting;

// OpenBLAS retries a failed mapping for ever, but keeps a buffer once it has it. So under a limit
// it gets them all now, while the room for them can be checked.
void reserve_blas_buffers(size_t count) {
  if (count <= blas_setting.buffers || blas_memory_alloc == nullptr) return;
  const double room = address_space_left();
  if (std::isinf(room)) return;
  if (room < blas_buffer_bytes * static_cast<double>(count - blas_setting.buffers))
    throw std::bad_alloc();
  std::vector<void*> buffers(count);
  for (void*& buffer : buffers) buffer = blas_memory_alloc(0);
  for (void* buffer : buffers) blas_memory_free(buffer);
  blas_setting.buffers = count;
}

}  // namespace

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
  if (name.empty()) return;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    if (lower(hwy::TargetName(target)) == lower(name)) return hwy::DisableTargets(target - 1);
  }
  throw InputError(fmt::format("this CPU has no SIMD target \"{}\"; it has {}", name,
                               fmt::join(simd_targets(), ", ")));
}

std::string kernel_names() {
  return fmt::format("{}, revision {}, OpenBLAS {}", simd_targets().front(), kernel_revision,
                     openblas_get_corename());
}

std::string kernel_libraries() {
  return fmt::format("OpenBLAS {}, Highway {}.{}.{}", split(openblas_get_config(), ' ').at(1),
                     HWY_MAJOR, HWY_MINOR, HWY_PATCH);
}

void prepare_blas() {
  openblas_set_num_threads(1);
  // Its idle threads would spin for a tenth of a second, which is the whole of a small sweep.
  if (blas_thread_shutdown_ != nullptr) blas_thread_shutdown_();
  choose_blas_kernels();
}

void choose_blas_kernels() {
  // An old OpenBLAS takes a new CPU for a Pentium 4, and runs several times slower.
  const bool misjudged =
      lower(openblas_get_corename()) == "prescott" && (hwy::SupportedTargets() & HWY_AVX2) != 0;
  if (!misjudged || gotoblas_dynamic_init == nullptr) return;
  setenv("OPENBLAS_CORETYPE", (hwy::SupportedTargets() & HWY_AVX3) != 0 ? "SkylakeX" : "Haswell",
         0);
  gotoblas_dynamic_quit();
  gotoblas_dynamic_init();
}

OneBlasThread::OneBlasThread(size_t callers) {
  const std::scoped_lock lock(blas_setting.mutex);
  reserve_blas_buffers(callers);
  openmp_threads_ = exchange_openmp_threads(1);
  if (blas_setting.holders++ > 0) return;
  blas_setting.threads = openblas_get_num_threads();
  // Setting it, even to one, starts again the threads that prepare_blas() has ended.
  if (blas_setting.threads != 1) openblas_set_num_threads(1);
}

OneBlasThread::~OneBlasThread() {
  const std::scoped_lock lock(blas_setting.mutex);
  if (--blas_setting.holders == 0 && blas_setting.threads != 1)
    openblas_set_num_threads(blas_setting.threads);
  exchange_openmp_threads(openmp_threads_);
}

#if HWY_ARCH_X86
FlushDenormals::FlushDenormals() : saved_(_mm_getcsr()) {
  _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
}
FlushDenormals::~FlushDenormals() { _mm_setcsr(static_cast<unsigned>(saved_)); }
#elif HWY_ARCH_ARM_A64
FlushDenormals::FlushDenormals() {
  constexpr std::uint64_t flush_to_zero = 1 << 24;  // FPCR.FZ, for inputs and for results.
  asm volatile("mrs %0, fpcr" : "=r"(saved_));
  asm volatile("msr fpcr, %0" : : "r"(saved_ | flush_to_zero) : "memory");
}
FlushDenormals::~FlushDenormals() { asm volatile("msr fpcr, %0" : : "r"(saved_) : "memory"); }
#else
FlushDenormals::FlushDenormals() = default;
FlushDenormals::~FlushDenormals() = default;
#endif

}  // namespace mlpsweep
