// Highway compiles this file, and the -inl.hpp files with it, once for each instruction set.
#include "mlpsweep/kernels/kernels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "mlpsweep/kernels/blas.hpp"
#include "targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mlpsweep::HWY_NAMESPACE {
namespace {

// Each of these may use the ones above it.
// clang-format off
#include "vectors-inl.hpp"
#include "products-inl.hpp"
#include "cholesky-inl.hpp"
#include "moves-inl.hpp"
#include "activations-inl.hpp"
#include "outputs-inl.hpp"
#include "row_step-inl.hpp"
#include "narrow-inl.hpp"
#include "updates-inl.hpp"
#include "waves-inl.hpp"
// clang-format on

template <class T>
constexpr Kernels<T> table{
    .multiply = multiply<T>,
    .dots = dots<T>,
    .add_gram = add_gram<T>,
    .solve = solve<T>,
    .transpose = transpose<T>,
    .gather = gather<T>,
    .scale_numbers = scale_numbers<T>,
    .outer_rows = outer_rows<T>,
    .activate = activate<T>,
    .apply_slope = apply_slope<T>,
    .score = score<T>,
    .step_row = step_row<T>,
    .step_hidden = step_hidden<T>,
    .add_row_sums = add_row_sums<T>,
    .add_column_sums = add_column_sums<T>,
    .activate_turned = activate_turned<T>,
    .add_dot_gradient = add_dot_gradient<T>,
    .embed = embed<T>,
    .add_wave_gradient = add_wave_gradient<T>,
    .scale_rows = scale_rows<T>,
    .row_dots = row_dots<T>,
    .pull_to_zero = pull_to_zero<T>,
    .largest = largest<T>,
    .combine = combine<T>,
    .multiply_each = multiply_each<T>,
    .momentum_step = momentum_step<T>,
    .adam_step = adam_step<T>,
};

const Kernels<float>* float_kernels() { return &table<float>; }
const Kernels<double>* double_kernels() { return &table<double>; }

}  // namespace
}  // namespace mlpsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mlpsweep {

HWY_EXPORT(float_kernels);
HWY_EXPORT(double_kernels);

template <>
const Kernels<float>& kernels() {
  return *HWY_DYNAMIC_DISPATCH(float_kernels)();
}

template <>
const Kernels<double>& kernels() {
  return *HWY_DYNAMIC_DISPATCH(double_kernels)();
}

}  // namespace mlpsweep
#endif
