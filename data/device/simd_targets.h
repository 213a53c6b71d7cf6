// The instruction sets that Backend::Simd can use on this CPU.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fluxscope {

struct SimdTarget {
    std::string name;
    int64_t id = 0;
};

// Best first; empty in a build without Highway.
std::vector<SimdTarget> simdTargets();

// Makes Backend::Simd use that target, for tests and benchmarks. Id 0 returns to the best.
void forceSimdTarget(int64_t id);

}  // namespace fluxscope
