// A brute-force renderer in double precision, which shares no code with the kernels: no slices, no light
// buffer, no quantised voxels. From every sample of every eye ray it marches all the way to the light.
#pragma once

#include <cstdint>
#include <vector>

#include "tests/gpu/scenes.h"

namespace fluxscope::test {

// Every `stride`-th pixel of the picture that draw() should give. It ignores the scene's dots.
std::vector<uint32_t> referencePicture(const VolumeScene& scene, int stride = 1);

}  // namespace fluxscope::test
