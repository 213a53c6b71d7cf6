// Sorts particles by slice and lists them by tile. Particles of one slice stay in the order of their numbers,
// so every back end draws the same picture.
#pragma once

#include <cstddef>
#include <cstdint>

#include "data/device/array.h"
#include "data/device/launch.h"
#include "render/kernels/half_angle.h"

namespace fluxscope {

// The lists of one view, and scratch space that is kept between frames.
struct Bins {
    explicit Bins(Backend backend)
        : tileStarts(backend), entries(backend), scratch(backend), keys(backend), workspace(backend) {}

    Array<uint32_t> tileStarts;
    Array<uint32_t> entries;
    Array<uint32_t> scratch;
    Array<uint32_t> keys;        // CUDA only
    Array<std::byte> workspace;  // CUDA only
};

struct BinParticles {
    const Quad* footprints = nullptr;
    const uint32_t* slices = nullptr;  // sliceCount for a hidden particle
    int particleCount = 0;
    int sliceCount = 0;
    bool descending = false;
    int width = 0;
    int height = 0;
    Bins* bins = nullptr;

    int tileCount() const { return tilesAcross(width) * tilesAcross(height); }
    FLUXSCOPE_LANES uint32_t rankOf(int particle) const {
        return descending ? sliceCount - slices[particle] : slices[particle];
    }
};

void runOn(OnHost, const BinParticles& job);
inline void runOn(OnSimd, const BinParticles& job) { runOn(OnHost(), job); }
void runOn(OnCuda, const BinParticles& job);

}  // namespace fluxscope
