// Geometry on the unit sphere, in Cartesian coordinates, which have no seam and no pole.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "data/grid/lon_lat.h"

namespace fluxscope::sphere {

struct Vector {
    double x = 0;
    double y = 0;
    double z = 0;
};

inline Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vector operator*(Vector a, double s) { return {a.x * s, a.y * s, a.z * s}; }
inline double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vector cross(Vector a, Vector b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline double length(Vector a) { return std::sqrt(dot(a, a)); }
inline Vector normalised(Vector a) { return a * (1 / length(a)); }
inline Vector mix(Vector a, Vector b, double t) { return a + (b - a) * t; }

// The unit vectors at a place.
struct Frame {
    Vector east;
    Vector north;
    Vector up;
};

inline Frame frameAt(LonLat place) {
    const double sinLon = std::sin(place.lon * radiansPerDegree);
    const double cosLon = std::cos(place.lon * radiansPerDegree);
    const double sinLat = std::sin(place.lat * radiansPerDegree);
    const double cosLat = std::cos(place.lat * radiansPerDegree);
    return {{-sinLon, cosLon, 0},
            {-sinLat * cosLon, -sinLat * sinLon, cosLat},
            {cosLat * cosLon, cosLat * sinLon, sinLat}};
}

inline Vector toVector(LonLat place) { return frameAt(place).up; }

inline LonLat toLonLat(Vector v) {
    return {std::atan2(v.y, v.x) / radiansPerDegree,
            std::atan2(v.z, std::sqrt(v.x * v.x + v.y * v.y)) / radiansPerDegree};
}

// Along the great circle.
inline double distanceM(LonLat a, LonLat b) {
    return 2 * earthRadiusM * std::asin(std::min(length(toVector(a) - toVector(b)) / 2, 1.0));
}

// Unit vectors in order around a cell, either way round. Its sides are great circles.
using Quad = std::array<Vector, 4>;

// In steradians. That of a triangle is signed, so that the two of a concave quad add up.
double triangleArea(Vector a, Vector b, Vector c);
double area(const Quad& quad);

// Each within 180 degrees of the first.
std::array<double, 4> longitudesOf(const Quad& quad);

// A box that holds the quad. East is not wrapped: it may pass 180, and is never less than west. NaN if a
// corner is.
GeoBox boxAround(const Quad& quad);

}  // namespace fluxscope::sphere
