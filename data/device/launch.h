// Sends a kernel to a back end.
#pragma once

#include <variant>

#include "data/device/backend.h"
#include "data/device/cuda_runtime.h"
#include "data/device/parallel.h"

namespace fluxscope {

// A library of kernels overloads runOn() for its Kernel type, in one file for each back end.
struct OnHost {};
struct OnSimd {};
struct OnCuda {};

// On the CPU it returns when the work is done. CUDA kernels run in the order of their launch, and copying
// a result out waits for them.
template <class... Arguments>
auto dispatch([[maybe_unused]] Backend backend, Arguments&&... arguments) {
#ifdef FLUXSCOPE_HAS_CUDA
    if (backend == Backend::Cuda) return runOn(OnCuda(), arguments...);
#endif
#ifdef FLUXSCOPE_HAS_SIMD
    if (backend == Backend::Simd) return runOn(OnSimd(), arguments...);
#endif
    return runOn(OnHost(), arguments...);
}

}  // namespace fluxscope
