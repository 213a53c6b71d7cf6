// Include before Highway in loops that memory bounds. They gain nothing from vectors wider than AVX2, and
// each further target costs compile time.
#pragma once

#define HWY_DISABLED_TARGETS \
    (HWY_AVX10_2 | HWY_AVX3_SPR | HWY_AVX3_ZEN4 | HWY_AVX3_DL | HWY_AVX3 | HWY_SSE4 | HWY_SSSE3)
