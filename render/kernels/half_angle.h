// Half-angle slicing of a volume and particles together (Kniss et al. 2003; Green 2008).
//
// Both are cut by the same planes, normal to the vector halfway between the view and the light. A light ray
// depends on no other, so the light pass runs through all slices at once and keeps the light that reaches
// each. Every eye ray then marches through the slices from its near end, whichever way the light goes:
// "under" in that order gives the pixel that "over" gives in the other.
#pragma once

#include <cstdint>

#include "render/kernels/geometry.h"
#include "render/kernels/volume.h"

namespace fluxscope {

// Slice s is the plane normal · p = first + s * spacing. The light meets them in increasing order.
struct Slicing {
    Vec3 normal{};
    float first = 0;
    float spacing = 1;
    int count = 0;
};

// What rays sample.
struct Medium {
    Space space;
    Voxels voxels;  // no corners if there is no volume
    const Quad* transfer = nullptr;
    const uint8_t* clearance = nullptr;  // for each brick, the distance in bricks to one that shows
    Bounds clip;                         // in the unit cube
    Bounds bounds;                       // in the world, around what the clip keeps
};

// The light that reaches each texel at each slice, from 0 to 255. A ray crosses a thin volume in a small
// share of the slices, so they are kept in a ring as long as the longest crossing.
struct LightBuffer {
    uint16_t* pairs = nullptr;  // a texel and the one above it: two elements make a bilinear fetch
    View view;                  // parallel; its sides are multiples of the tile
    int ringLength = 0;
    Bounds lit;             // around the volume and all particles
    float margin = 0;       // how far outside them a bilinear fetch can reach
    float innerRadius = 0;  // of the lit shell, on the globe
    float outerRadius = 0;
    float shadow = 0;  // how much of the light a full shadow takes; without any, there is no light pass

    // A spare row comes first. The odd size keeps successive slices out of the same cache sets.
    FLUXSCOPE_LANES int slicePitch() const { return view.width * (view.height + 1) + 96; }
};

// Particles in the world. An opacity of zero hides one.
struct Particles {
    float* x = nullptr;
    float* y = nullptr;
    float* z = nullptr;
    float* radius = nullptr;
    uint32_t* colour = nullptr;  // 0xAARRGGBB, not premultiplied
};

// Particles as one view sees them, and for each tile those that touch it, in the order that rays meet them.
struct Splats {
    const Quad* footprints = nullptr;      // {x, y, radius, opacity} in pixels
    const uint32_t* slices = nullptr;      // by particle
    const uint32_t* tileStarts = nullptr;  // into entries, with one more than the tiles; null if no particles
    const uint32_t* entries = nullptr;
};

// The tiles that a footprint touches; empty if last < first on either axis.
struct TileRange {
    int firstX, lastX, firstY, lastY;

    FLUXSCOPE_LANES TileRange(const Quad& footprint, int width, int height) {
        const float reach = footprint.w > 0 ? footprint.z : -1;
        const int left = static_cast<int>(lanes::max(footprint.x - reach + 1, 0.F));
        const int bottom = static_cast<int>(lanes::max(footprint.y - reach + 1, 0.F));
        const int right =
            static_cast<int>(lanes::min(footprint.x + reach + 1, static_cast<float>(width))) - 1;
        const int top = static_cast<int>(lanes::min(footprint.y + reach + 1, static_cast<float>(height))) - 1;
        const bool shows = left <= right && bottom <= top;
        firstX = left / tileSide;
        firstY = bottom / tileSide;
        lastX = shows ? right / tileSide : firstX - 1;
        lastY = shows ? top / tileSide : firstY - 1;
    }
    FLUXSCOPE_LANES int count() const { return (lastX - firstX + 1) * (lastY - firstY + 1); }
};

// The opaque scene, bottom row first as OpenGL gives it.
struct Backdrop {
    const uint32_t* colour = nullptr;  // bytes in the order red, green, blue, alpha
    const float* zBuffer = nullptr;
    float nearDepth = 0;  // the depths where the z-buffer is 0 and 1
    float farDepth = 1;
    float shadowShare = 0;  // how much of a shadow falls on it
};

struct ProjectParticles {
    Particles particles;
    int particleCount = 0;
    View eye;
    LightBuffer light;
    Slicing slicing;
    Quad* eyeFootprints = nullptr;
    Quad* lightFootprints = nullptr;
    uint32_t* slices = nullptr;  // slicing.count for a hidden particle

    static constexpr int grain = 4096;
    int count() const { return particleCount; }
};

struct CastLight {
    Medium medium;
    Slicing slicing;
    Splats splats;
    LightBuffer light;

    static constexpr int grain = blockSide * blockSide;
    int count() const { return elementsOf(light.view); }
};

struct ShadeParticles {
    Particles particles;
    int particleCount = 0;
    const uint32_t* slices = nullptr;
    View eye;
    LightBuffer light;
    Quad* paints = nullptr;  // {red, green, blue, depth}

    static constexpr int grain = 4096;
    int count() const { return particleCount; }
};

struct MarchEye {
    Medium medium;
    Slicing slicing;
    Splats splats;
    const Quad* paints = nullptr;
    LightBuffer light;
    View eye;
    Backdrop backdrop;
    uint32_t* image = nullptr;  // 0xffRRGGBB, top row first

    static constexpr int grain = blockSide * blockSide;
    int count() const { return elementsOf(eye); }
};

}  // namespace fluxscope
