// Where kernels run.
#pragma once

#include <string>

#include "data/core/error.h"

namespace fluxscope {

enum class Backend {
    Host,  // one lane at a time on the CPU: the very code that a CUDA thread runs
    Simd,  // the widest vectors that this CPU has
    Cuda,
};

// The GPU failed or is full. The same work can be done again on the CPU.
struct DeviceError : Error {
    using Error::Error;
};

struct BackendChoice {
    Backend backend = Backend::Host;
    std::string description;  // for the user; on the CPU, also why CUDA is not in use
};

// CUDA if a usable card is there. The environment variable FLUXSCOPE_BACKEND (cuda, cpu or host) overrides.
const BackendChoice& preferredBackend();

BackendChoice cpuBackend(const std::string& whyNotCuda);

}  // namespace fluxscope
