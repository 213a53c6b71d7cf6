// The kernels on Highway vectors. Highway includes this file again for each target.
#include "analysis/kernels/advect.h"
#include "data/device/lanes.h"
#include "data/device/simd_config.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "analysis/kernels/on_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#define FLUXSCOPE_TARGET HWY_NAMESPACE
HWY_BEFORE_NAMESPACE();
#include "data/device/lanes_simd-inl.h"

#include "analysis/kernels/all-inl.h"

namespace fluxscope::lanes::HWY_NAMESPACE {
void runAnalysisKernel(const AnalysisKernel& kernel) { runAll<simd::SimdLanes>(kernel); }
}  // namespace fluxscope::lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fluxscope::lanes {
HWY_EXPORT(runAnalysisKernel);
void dispatchAnalysisKernel(const AnalysisKernel& kernel) { HWY_DYNAMIC_DISPATCH(runAnalysisKernel)(kernel); }
}  // namespace fluxscope::lanes

void fluxscope::runOn(OnSimd, const AnalysisKernel& kernel) { lanes::dispatchAnalysisKernel(kernel); }
#endif
