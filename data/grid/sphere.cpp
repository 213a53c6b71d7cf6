#include "data/grid/sphere.h"

#include <algorithm>

namespace fluxscope::sphere {

// Van Oosterom and Strackee 1983.
double triangleArea(Vector a, Vector b, Vector c) {
    return 2 * std::atan2(dot(a, cross(b - a, c - a)), 1 + dot(a, b) + dot(b, c) + dot(c, a));
}

double area(const Quad& quad) {
    return std::abs(triangleArea(quad[0], quad[1], quad[2]) + triangleArea(quad[0], quad[2], quad[3]));
}

std::array<double, 4> longitudesOf(const Quad& quad) {
    std::array<double, 4> lon{};
    for (size_t k = 0; k < 4; ++k) {
        lon[k] = std::atan2(quad[k].y, quad[k].x) / radiansPerDegree;
        if (k > 0) lon[k] = wrapLongitude(lon[k], lon[0] - 180);
    }
    return lon;
}

GeoBox boxAround(const Quad& quad) {
    if (std::isnan((quad[0] + quad[1] + quad[2] + quad[3]).x)) return {NAN, NAN, NAN, NAN};
    const auto [west, east] = std::ranges::minmax(longitudesOf(quad));
    const auto [low, high] = std::minmax({quad[0].z, quad[1].z, quad[2].z, quad[3].z});
    // Sides bulge towards the pole. A point of the quad is a mean of the corners, scaled up to unit length,
    // and no such mean is shorter than `shortest`.
    const Vector centre = normalised(quad[0] + quad[1] + quad[2] + quad[3]);
    double shortest = 1;
    for (const Vector& corner : quad) shortest = std::min(shortest, std::max(dot(corner, centre), 1e-9));
    const auto latitude = [](double z) { return std::asin(std::clamp(z, -1.0, 1.0)) / radiansPerDegree; };
    const double south = latitude(std::min(low, low / shortest));
    const double north = latitude(std::max(high, high / shortest));
    if (east - west < 180) return {west, south, east, north};
    return centre.z > 0 ? GeoBox{-180, south, 180, 90} : GeoBox{-180, -90, 180, north};
}

}  // namespace fluxscope::sphere
