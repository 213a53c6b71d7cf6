// Places on the sphere.
#pragma once

#include <cmath>
#include <numbers>
#include <vector>

namespace fluxscope {

// The sphere with the same area as WGS84.
inline constexpr double earthRadiusM = 6371007.181;
inline constexpr double radiansPerDegree = std::numbers::pi / 180;

struct LonLat {
    double lon = 0;
    double lat = 0;
    bool operator==(const LonLat&) const = default;
};

// From each place to the next it runs straight in longitude and latitude, as on a plain map. Its longitudes
// are not wrapped: from 170 to 190 it crosses the dateline.
using Path = std::vector<LonLat>;

// The same meridian, within [west, west + 360).
inline double wrapLongitude(double lon, double west = -180) {
    return lon - 360 * std::floor((lon - west) / 360);
}

// West greater than east crosses the dateline.
struct GeoBox {
    double west = -180;
    double south = -90;
    double east = 180;
    double north = 90;
    bool operator==(const GeoBox&) const = default;

    double widthDegrees() const { return east >= west ? east - west : east - west + 360; }
    bool contains(LonLat place) const {
        return place.lat >= south && place.lat <= north &&
               wrapLongitude(place.lon, west) <= west + widthDegrees();
    }
    // Anticlockwise, and back to its start.
    Path outline() const {
        const double far = west + widthDegrees();
        return {{west, south}, {far, south}, {far, north}, {west, north}, {west, south}};
    }
};

// The same places, with each step taken the short way round.
inline Path continuous(Path path) {
    for (size_t k = 1; k < path.size(); ++k) {
        const double step = path[k].lon - path[k - 1].lon;
        if (std::abs(step) > 180) path[k].lon -= 360 * std::round(step / 360);
    }
    return path;
}

}  // namespace fluxscope
