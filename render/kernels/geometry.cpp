#include "render/kernels/geometry.h"

#include <initializer_list>

#define FLUXSCOPE_TARGET single
#include "data/device/lanes_math-inl.h"

#include "render/kernels/geometry-inl.h"

namespace fluxscope {

Vec3 worldPoint(const Space& space, Vec3 unit) { return lanes::single::toWorld(space, unit); }
Vec3 pixelOf(const View& view, Vec3 world) { return lanes::single::toPixel(view, world); }

SingleRay pixelRay(const View& view, float x, float y) {
    const auto ray = lanes::single::rayThrough(view, x, y);
    return {ray.origin, ray.direction};
}

Bounds worldBounds(const Space& space, const Bounds& unit) {
    const int pieces = space.globe ? 16 : 1;
    const Vec3 extent = unit.high - unit.low;
    Bounds box = {{1e30F, 1e30F, 1e30F}, {-1e30F, -1e30F, -1e30F}};
    for (const float z : {unit.low.z, unit.high.z}) {
        for (int j = 0; j <= pieces; ++j) {
            for (int i = 0; i <= pieces; ++i) {
                const Vec3 p = worldPoint(
                    space, {unit.low.x + extent.x * i / pieces, unit.low.y + extent.y * j / pieces, z});
                box = box.including({p, p});
            }
        }
    }
    if (!space.globe) return box;
    // The sphere bulges between the points tried, by about an eighth of the squared angle between them.
    const float angle = std::hypot(extent.x * space.size.x, extent.y * space.size.y) / pieces;
    const Vec3 bulge = Vec3{1, 1, 1} * (angle * angle / 6);
    return {box.low - bulge, box.high + bulge};
}

}  // namespace fluxscope
