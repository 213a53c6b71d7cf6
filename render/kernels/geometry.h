// The spaces, boxes and rays of the render kernels.
#pragma once

#include "data/device/lanes.h"

namespace fluxscope {

template <class F>
struct Vector3 {
    F x, y, z;
    bool operator==(const Vector3&) const = default;
};
using Vec3 = Vector3<float>;

FLUXSCOPE_LANES Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
FLUXSCOPE_LANES Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
FLUXSCOPE_LANES Vec3 operator*(Vec3 a, float b) { return {a.x * b, a.y * b, a.z * b}; }
FLUXSCOPE_LANES float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vec3 cross(Vec3 a, Vec3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline float length(Vec3 a) { return std::sqrt(dot(a, a)); }
inline Vec3 normalised(Vec3 a) { return a * (1 / length(a)); }

struct Bounds {
    Vec3 low{};
    Vec3 high{};
    bool operator==(const Bounds&) const = default;

    Bounds including(const Bounds& other) const {
        using lanes::min, lanes::max;
        return {{min(low.x, other.low.x), min(low.y, other.low.y), min(low.z, other.low.z)},
                {max(high.x, other.high.x), max(high.y, other.high.y), max(high.z, other.high.z)}};
    }
    Vec3 corner(int index) const {
        return {index & 1 ? high.x : low.x, index & 2 ? high.y : low.y, index & 4 ? high.z : low.z};
    }
};

// Where the data's unit cube lies in the world. Its axes run east, north and down; the world's z is up.
struct Space {
    // A box has its top at z = 0. On the globe, the sea surface is the unit sphere
    // and the sizes are radians of longitude and latitude, and radii.
    bool globe = false;
    Vec3 size = {1, 1, 1};
    float west = 0;  // on the globe, its corner in radians; of a box, the x and y of its centre
    float south = 0;
    bool operator==(const Space&) const = default;
};

// A camera, for the eye or for the light. The depth of a point is its distance along `forward`.
struct View {
    Vec3 position{};
    Vec3 forward = {0, 0, -1};
    Vec3 right = {1, 0, 0};
    Vec3 up = {0, 1, 0};
    bool perspective = false;
    float pixelSize = 1;  // in the world; in perspective, at depth 1
    int width = 0;
    int height = 0;
    bool operator==(const View&) const = default;
};

// For single points, by the kernels' own formulas.
Vec3 worldPoint(const Space& space, Vec3 unit);
Vec3 pixelOf(const View& view, Vec3 world);  // from the bottom left pixel's centre; z is the depth
struct SingleRay {
    Vec3 origin;
    Vec3 direction;
};
SingleRay pixelRay(const View& view, float x, float y);

// A box of the world around a part of the unit cube.
Bounds worldBounds(const Space& space, const Bounds& unit);

// Pixels are taken in tiles of 4 x 4, so that a packet's rays stay close and share a list of particles;
// and tiles in blocks of 8 x 8, so that neighbours find their voxels in the cache.
inline constexpr int tileSide = 4;
inline constexpr int blockSide = 32;
FLUXSCOPE_LANES int tilesAcross(int pixels) { return (pixels + tileSide - 1) / tileSide; }
FLUXSCOPE_LANES int blocksAcross(int pixels) { return (pixels + blockSide - 1) / blockSide; }
inline int elementsOf(const View& view) {
    return blocksAcross(view.width) * blocksAcross(view.height) * blockSide * blockSide;
}

}  // namespace fluxscope
