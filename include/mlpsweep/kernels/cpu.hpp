#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Which kernels run, and the processor's state while they do.
namespace mlpsweep {

// The instruction sets that both this build and this CPU have, best first.
std::vector<std::string> simd_targets();

// Makes kernels() use one of simd_targets(), or the best if `name` is empty. Call it before any
// worker starts.
void use_simd_target(std::string_view name);

// "AVX3, revision 2, OpenBLAS SkylakeX". Bits can differ when this does.
std::string kernel_names();
std::string kernel_libraries();  // With their versions.

// Gives OpenBLAS the best kernels for this CPU, unless OPENBLAS_CORETYPE names others.
void choose_blas_kernels();

// For a program that has OpenBLAS to itself: does that, and ends its threads. Call it first.
void prepare_blas();

// OpenBLAS maps this much for each thread that is calling it at one time.
inline constexpr double blas_buffer_bytes = 129 << 20;

// While one lives, the thread that made it calls OpenBLAS on one thread, since more give different
// bits and the workers already fill the cores. Afterwards NumPy, which may share the library, finds
// its setting as it left it.
class OneBlasThread {
 public:
  // Throws std::bad_alloc if the address space has no room for that many threads to call at once.
  explicit OneBlasThread(std::size_t callers = 1);
  OneBlasThread(const OneBlasThread&) = delete;
  OneBlasThread& operator=(const OneBlasThread&) = delete;
  ~OneBlasThread();

 private:
  int openmp_threads_ = 1;
};

// Saturated nets breed denormals, which are a hundred times slower. Holds for the calling thread.
class FlushDenormals {
 public:
  FlushDenormals();
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals();

 private:
  [[maybe_unused]] std::uint64_t saved_ = 0;
};

}  // namespace mlpsweep
