#pragma once

// The kernels keep tiles in arrays of vectors, which rules out instruction sets whose vectors have
// no fixed size. Each target also costs a compilation, so near twins of these are left out.
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
