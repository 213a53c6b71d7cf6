#include "data/grid/clipping.h"

namespace fluxscope::sphere {

// Sutherland and Hodgman 1974, with the plane of each side.
double sharedArea(const Quad& quad, const Quad& other) {
    constexpr size_t mostCorners = 16;
    std::array<Vector, mostCorners> kept, next;
    size_t count = std::ranges::copy(quad, kept.begin()).out - kept.begin();
    const double turn = dot(other[0], cross(other[2] - other[0], other[3] - other[1])) < 0 ? -1 : 1;
    for (size_t side = 0; side < 4 && count > 2; ++side) {
        const Vector along = other[(side + 1) % 4] - other[side];
        if (length(along) < 1e-12) continue;  // at a pole
        const Vector inward = cross(other[side], along) * turn;
        size_t made = 0;
        for (size_t k = 0; k < count && made + 2 <= mostCorners; ++k) {
            const Vector a = kept[k], b = kept[(k + 1) % count];
            const double from = dot(inward, a - other[side]), to = dot(inward, b - other[side]);
            if (from >= 0) next[made++] = a;
            if ((from >= 0) != (to >= 0)) next[made++] = normalised(mix(a, b, from / (from - to)));
        }
        count = std::copy_n(next.begin(), made, kept.begin()) - kept.begin();
    }
    double sum = 0;
    for (size_t k = 2; k < count; ++k) sum += triangleArea(kept[0], kept[k - 1], kept[k]);
    return std::abs(sum);
}

Cap capAround(std::span<const Vector> points) {
    Cap cap;
    for (const Vector& point : points) cap.centre = cap.centre + point;
    cap.centre = normalised(cap.centre);
    for (const Vector& point : points) cap.chord = std::max(cap.chord, length(point - cap.centre));
    // Only a cap of less than a hemisphere is convex.
    if (cap.chord > 1.4) cap.chord = 2;
    return cap;
}

}  // namespace fluxscope::sphere
