// The Highway targets that kernels are compiled for. Include it before any Highway header.
#pragma once

// Lanes are members of structs, which rules out the scalable targets. The others left out add build time
// and run these kernels no faster than a neighbour does.
#define HWY_DISABLED_TARGETS                                                                        \
    (HWY_ALL_SVE | HWY_RVV | HWY_SSSE3 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | \
     HWY_NEON_BF16 | HWY_SCALAR)
