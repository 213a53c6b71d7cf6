#include <cmath>

#include "data/align/running_mean.h"
#include "data/device/simd_config.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "data/align/running_mean_simd.cpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>
// After foreach_target.h, once for each target.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
#include "data/device/doubles_simd-inl.h"

namespace fluxscope::HWY_NAMESPACE {

void addToMean(RunningMean& mean, size_t first, std::span<const float> values, double weight) {
    double* const sums = &mean.sums[first];
    double* const weights = &mean.weights[first];
    float* const counts = &mean.counts[first];
    forPackets(values.size(), [&](Packet cells) HWY_ATTR {
        const Doubles value = cells.load(values.data());
        const DoubleMask known = isKnown(value);
        if (!any(known)) return;
        cells.store(sums, cells.load(sums) + select(known, value * weight, 0));
        cells.store(weights, cells.load(weights) + select(known, weight, 0));
        cells.store(counts, cells.load(counts) + select(known, 1, 0));
    });
}

}  // namespace fluxscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fluxscope {

HWY_EXPORT(addToMean);

void RunningMean::add(size_t first, std::span<const float> values, double weight) {
    HWY_DYNAMIC_DISPATCH(addToMean)(*this, first, values, weight);
}

}  // namespace fluxscope
#endif
