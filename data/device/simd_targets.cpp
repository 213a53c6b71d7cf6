#include "data/device/simd_targets.h"

#ifdef FLUXSCOPE_HAS_SIMD

#include "data/device/simd_config.h"

#include <hwy/targets.h>

namespace fluxscope {

std::vector<SimdTarget> simdTargets() {
    std::vector<SimdTarget> targets;
    for (int64_t rest = hwy::SupportedTargets() & HWY_TARGETS; rest != 0; rest &= rest - 1) {
        const int64_t id = rest & -rest;
        targets.push_back({id == HWY_AVX3 ? "AVX-512" : hwy::TargetName(id), id});
    }
    return targets;
}

void forceSimdTarget(int64_t id) { hwy::SetSupportedTargetsForTest(id); }

}  // namespace fluxscope

#else

std::vector<fluxscope::SimdTarget> fluxscope::simdTargets() { return {}; }
void fluxscope::forceSimdTarget(int64_t /*id*/) {}

#endif
