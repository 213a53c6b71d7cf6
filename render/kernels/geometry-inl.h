// Points and rays on lanes (see geometry.h). Included once for each back end.

namespace fluxscope::lanes::FLUXSCOPE_TARGET {

template <class F>
FLUXSCOPE_LANES F along(const Vector3<F>& a, Vec3 axis) {
    return a.x * axis.x + a.y * axis.y + a.z * axis.z;
}

template <class F>
FLUXSCOPE_LANES F inner(const Vector3<F>& a, const Vector3<F>& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class F>
FLUXSCOPE_LANES Vector3<F> toWorld(const Space& space, const Vector3<F>& unit) {
    if (!space.globe) {
        return {(unit.x - 0.5F) * space.size.x + space.west, (unit.y - 0.5F) * space.size.y + space.south,
                unit.z * -space.size.z};
    }
    const F lon = space.west + unit.x * space.size.x;
    const F lat = space.south + unit.y * space.size.y;
    const F radius = 1.F - unit.z * space.size.z;
    const F fromAxis = radius * cosine(lat);
    return {fromAxis * cosine(lon), fromAxis * sine(lon), radius * sine(lat)};
}

template <class F>
FLUXSCOPE_LANES Vector3<F> globeToUnit(const Space& space, const Vector3<F>& world) {
    const F fromAxis = sqrt(world.x * world.x + world.y * world.y);
    return {modulo(arcTangent(world.y, world.x) - space.west, 2 * pi) * (1 / space.size.x),
            (arcTangent(world.z, fromAxis) - space.south) * (1 / space.size.y),
            (1.F - sqrt(inner(world, world))) * (1 / space.size.z)};
}

template <class F>
FLUXSCOPE_LANES auto contains(const Bounds& box, const Vector3<F>& p) {
    return p.x >= box.low.x && p.x <= box.high.x && p.y >= box.low.y && p.y <= box.high.y &&
           p.z >= box.low.z && p.z <= box.high.z;
}

// Pixel (0, 0) is the bottom left one, with its centre there. z is the depth.
template <class F>
FLUXSCOPE_LANES Vector3<F> toPixel(const View& view, const Vector3<F>& world) {
    const Vector3<F> p = {world.x - view.position.x, world.y - view.position.y, world.z - view.position.z};
    const F depth = along(p, view.forward);
    const F scale = view.perspective ? 1.F / (depth * view.pixelSize) : F(1 / view.pixelSize);
    return {along(p, view.right) * scale + (view.width - 1) * 0.5F,
            along(p, view.up) * scale + (view.height - 1) * 0.5F, depth};
}

// The parameter t is the depth.
template <class F>
struct Ray {
    Vector3<F> origin;
    Vector3<F> direction;

    FLUXSCOPE_LANES Vector3<F> at(F t) const {
        return {origin.x + direction.x * t, origin.y + direction.y * t, origin.z + direction.z * t};
    }
};

template <class F>
FLUXSCOPE_LANES Ray<F> rayThrough(const View& view, F x, F y) {
    const F right = (x - (view.width - 1) * 0.5F) * view.pixelSize;
    const F up = (y - (view.height - 1) * 0.5F) * view.pixelSize;
    const Vec3 moved = view.perspective ? view.forward : view.position;
    const Vector3<F> varying = {moved.x + right * view.right.x + up * view.up.x,
                                moved.y + right * view.right.y + up * view.up.y,
                                moved.z + right * view.right.z + up * view.up.z};
    if (view.perspective) return {{view.position.x, view.position.y, view.position.z}, varying};
    return {varying, {view.forward.x, view.forward.y, view.forward.z}};
}

// A stretch of a ray; empty unless enter < leave.
template <class F>
struct Stretch {
    F enter, leave;
};

template <class F>
FLUXSCOPE_LANES Stretch<F> between(Stretch<F> stretch, F origin, F direction, float low, float high) {
    const F inverse = 1.F / select(abs(direction) < 1e-12F, F(1e-12F), direction);
    const F a = (low - origin) * inverse;
    const F b = (high - origin) * inverse;
    return {max(stretch.enter, min(a, b)), min(stretch.leave, max(a, b))};
}

template <class F>
FLUXSCOPE_LANES Stretch<F> within(Stretch<F> stretch, const Ray<F>& ray, const Bounds& box) {
    stretch = between(stretch, ray.origin.x, ray.direction.x, box.low.x, box.high.x);
    stretch = between(stretch, ray.origin.y, ray.direction.y, box.low.y, box.high.y);
    return between(stretch, ray.origin.z, ray.direction.z, box.low.z, box.high.z);
}

// From entering the outer sphere to leaving it or meeting the inner one.
template <class F>
FLUXSCOPE_LANES Stretch<F> withinShell(Stretch<F> stretch, const Ray<F>& ray, float innerRadius,
                                       float outerRadius) {
    const F inverse = 1.F / inner(ray.direction, ray.direction);
    const F nearest = -inner(ray.origin, ray.direction) * inverse;
    const Vector3<F> closest = ray.at(nearest);
    const F missSquared = inner(closest, closest);
    const F outerHalf = sqrt(max((outerRadius * outerRadius - missSquared) * inverse, F(0.F)));
    const F innerSquared = (innerRadius * innerRadius - missSquared) * inverse;
    const F leave =
        select(innerSquared > 0.F, nearest - sqrt(max(innerSquared, F(0.F))), nearest + outerHalf);
    return {max(stretch.enter, nearest - outerHalf), min(stretch.leave, leave)};
}

// The pixels of a packet, which lies within one tile.
template <class L>
struct Packet {
    int left;    // of its first lane
    int bottom;  // of its first lane
    int tile;
    typename L::F x, y;

    FLUXSCOPE_LANES Packet(const View& view, int first) {
        constexpr int tilePixels = tileSide * tileSide;
        constexpr int tilesPerSide = blockSide / tileSide;
        const int block = first / (blockSide * blockSide);
        const int inBlock = first / tilePixels % (tilesPerSide * tilesPerSide);
        const int blocks = blocksAcross(view.width);
        left = block % blocks * blockSide + inBlock % tilesPerSide * tileSide + first % tileSide;
        bottom = block / blocks * blockSide + inBlock / tilesPerSide * tileSide + first / tileSide % tileSide;
        tile = bottom / tileSide * tilesAcross(view.width) + left / tileSide;
        x = toFloat(L::iota(0) & 3U) + static_cast<float>(left);
        y = toFloat(L::iota(0) >> 2) + static_cast<float>(bottom);
    }

    FLUXSCOPE_LANES bool isOutside(const View& view) const {
        return left >= view.width || bottom >= view.height;
    }
};

}  // namespace fluxscope::lanes::FLUXSCOPE_TARGET
