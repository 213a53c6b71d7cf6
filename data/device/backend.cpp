#include "data/device/backend.h"

#include <cstdlib>

#include "data/device/cuda_runtime.h"
#include "data/device/simd_targets.h"

namespace fluxscope {
namespace {

BackendChoice chooseBackend() {
    const char* variable = std::getenv("FLUXSCOPE_BACKEND");
    const std::string wanted = variable ? variable : "";
    if (wanted == "host") return {Backend::Host, "CPU (one lane)"};
    if (wanted == "cpu") return cpuBackend("");
    if (wanted == "cuda") return {Backend::Cuda, "CUDA"};
    if (!wanted.empty()) throw Error("FLUXSCOPE_BACKEND is '" + wanted + "'", "set it to cuda, cpu or host");
    try {
        return {Backend::Cuda, "CUDA (" + cuda::usableCard() + ")"};
    } catch (const DeviceError& error) {
        return cpuBackend(error.cause);
    }
}

}  // namespace

const BackendChoice& preferredBackend() {
    static const BackendChoice choice = chooseBackend();
    return choice;
}

BackendChoice cpuBackend(const std::string& whyNotCuda) {
    const std::vector<SimdTarget> targets = simdTargets();
    const std::string reason = whyNotCuda.empty() ? "" : ": " + whyNotCuda;
    if (targets.empty()) return {Backend::Host, "CPU (one lane)" + reason};
    return {Backend::Simd, "CPU (" + targets.front().name + ")" + reason};
}

}  // namespace fluxscope
