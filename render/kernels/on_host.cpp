// The kernels, one lane at a time on the CPU.
#include "data/device/lanes.h"
#include "render/kernels/kernels.h"

#define FLUXSCOPE_TARGET host
#include "render/kernels/all-inl.h"

void fluxscope::runOn(OnHost, const RenderKernel& kernel) { lanes::host::runAll<lanes::OneLane>(kernel); }
