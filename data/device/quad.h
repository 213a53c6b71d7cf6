// Four floats that every back end fetches in one load.
#pragma once

namespace fluxscope {

struct alignas(16) Quad {
    float x = 0;
    float y = 0;
    float z = 0;
    float w = 0;
};

}  // namespace fluxscope
