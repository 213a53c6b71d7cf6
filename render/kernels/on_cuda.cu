// The kernels, one lane in each CUDA thread.
#include "data/device/lanes.h"
#include "render/kernels/kernels.h"

#define FLUXSCOPE_TARGET gpu
#include "render/kernels/all-inl.h"

void fluxscope::runOn(OnCuda, const RenderKernel& kernel) { lanes::gpu::runAll<lanes::OneLane>(kernel); }
