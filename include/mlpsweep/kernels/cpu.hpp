#pragma once

#include <string>
#include <string_view>
#include <vector>

// Which kernels run, and the processor's state while they do.
namespace mlpsweep {

// The instruction sets that both this build and this CPU have, best first.
std::vector<std::string> simd_targets();

// Makes kernels() use one of simd_targets(). Call it before any worker starts.
void use_simd_target(std::string_view name);

std::string kernel_names();      // "AVX3, OpenBLAS SkylakeX". Bits can differ when this does.
std::string kernel_libraries();  // With their versions.

// Gives OpenBLAS one thread, since more give different bits and the workers already fill the cores,
// and the best kernels for this CPU unless OPENBLAS_CORETYPE names others. Call it first.
void prepare_blas();

// Saturated nets breed denormals, which are a hundred times slower. Holds for the calling thread.
class FlushDenormals {
 public:
  FlushDenormals();
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals();

 private:
  [[maybe_unused]] unsigned saved_ = 0;
};

}  // namespace mlpsweep
