// The kernels, one lane at a time on the CPU.
#include "analysis/kernels/advect.h"
#include "data/device/lanes.h"

#define FLUXSCOPE_TARGET host
#include "analysis/kernels/all-inl.h"

void fluxscope::runOn(OnHost, const AnalysisKernel& kernel) { lanes::host::runAll<lanes::OneLane>(kernel); }
