// The kernels, one lane in each CUDA thread.
#include "analysis/kernels/advect.h"
#include "data/device/lanes.h"

#define FLUXSCOPE_TARGET gpu
#include "analysis/kernels/all-inl.h"

void fluxscope::runOn(OnCuda, const AnalysisKernel& kernel) { lanes::gpu::runAll<lanes::OneLane>(kernel); }
