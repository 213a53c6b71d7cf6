// The kernels on Highway vectors. Highway includes this file again for each target.
#include "data/device/lanes.h"
#include "data/device/simd_config.h"
#include "render/kernels/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/kernels/on_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#define FLUXSCOPE_TARGET HWY_NAMESPACE
HWY_BEFORE_NAMESPACE();
#include "data/device/lanes_simd-inl.h"

#include "render/kernels/all-inl.h"

namespace fluxscope::lanes::HWY_NAMESPACE {
void runRenderKernel(const RenderKernel& kernel) { runAll<simd::SimdLanes>(kernel); }
}  // namespace fluxscope::lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fluxscope::lanes {
HWY_EXPORT(runRenderKernel);
void dispatchRenderKernel(const RenderKernel& kernel) { HWY_DYNAMIC_DISPATCH(runRenderKernel)(kernel); }
}  // namespace fluxscope::lanes

void fluxscope::runOn(OnSimd, const RenderKernel& kernel) { lanes::dispatchRenderKernel(kernel); }
#endif
