#include "mlpsweep/kernels/cpu.hpp"

#include <doctest/doctest.h>

#include <limits>

namespace mlpsweep {
namespace {

TEST_CASE_TEMPLATE("denormals are flushed to zero, but only while that is asked for", T, float,
                   double) {
  // They are volatile, so that the compiler does not work the answers out itself.
  volatile T least_normal = std::numeric_limits<T>::min();
  volatile T denormal = least_normal / 2;
  volatile T as_result = 1;
  volatile T as_input = 1;
  {
    const FlushDenormals flush;
    as_result = least_normal / 2;
    as_input = denormal * 4;
  }
  CHECK(T{as_result} == 0);
  CHECK(T{as_input} == 0);
  CHECK(least_normal / 2 > 0);
  CHECK(denormal * 4 == least_normal * 2);
}

}  // namespace
}  // namespace mlpsweep
