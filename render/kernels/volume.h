// How a volume is laid out for rays, and the kernels that prepare it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "data/device/quad.h"
#include "render/kernels/geometry.h"

namespace fluxscope {

// Voxels fill the unit cube of a Space. In memory they have a halo of one, which repeats the edge (or the far
// side of a seam), so that no fetch needs a test.
struct VoxelShape {
    int nx = 0;
    int ny = 0;
    int nz = 0;
    bool operator==(const VoxelShape&) const = default;

    FLUXSCOPE_LANES int row() const { return nx + 2; }
    FLUXSCOPE_LANES int level() const { return (nx + 2) * (ny + 2); }
    size_t size() const { return static_cast<size_t>(level()) * (nz + 2); }
    size_t indexOf(int i, int j, int k) const {
        return static_cast<size_t>(k + 1) * level() + (j + 1) * row() + i + 1;
    }
};

// Empty space is skipped in bricks of this many voxels a side.
inline constexpr int brickSide = 8;
FLUXSCOPE_LANES int bricksAcross(int voxels) { return voxels / brickSide + 1; }

// A shade is a value's place in the colour range, from 1 to 255. Zero means missing.
inline constexpr float firstShade = 1;
inline constexpr float lastShade = 255;

// The transfer function has two entries to a shade: {red, green, blue, extinction per world unit}.
inline constexpr int transferEntries = 509;

struct Voxels {
    // For each voxel, four shades: its own, its northern neighbour's, and the two below them. With the next
    // element, that is all eight corners of a cell in one fetch.
    const uint32_t* corners = nullptr;
    VoxelShape shape;
};

// Blends two time steps of 16-bit codes (0 is missing) into shades.
struct BlendSteps {
    struct Step {
        const uint16_t* codes = nullptr;
        float shadePerCode = 0;
        float shadeOfZero = 0;
    };
    Step before;
    Step after;
    float share = 0;
    uint8_t* shades = nullptr;
    int voxelCount = 0;

    static constexpr int grain = 1 << 16;
    int count() const { return voxelCount; }
};

struct PackCorners {
    const uint8_t* shades = nullptr;
    uint32_t* corners = nullptr;
    VoxelShape shape;

    static constexpr int grain = 1 << 16;
    int count() const { return static_cast<int>(shape.size()) - shape.level() - shape.row(); }
};

}  // namespace fluxscope
