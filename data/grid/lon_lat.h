// Places on the sphere.
#pragma once

#include <cmath>
#include <numbers>

namespace fluxscope {

// The sphere with the same area as WGS84.
inline constexpr double earthRadiusM = 6371007.181;
inline constexpr double radiansPerDegree = std::numbers::pi / 180;

struct LonLat {
    double lon = 0;
    double lat = 0;
    bool operator==(const LonLat&) const = default;
};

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
};

}  // namespace fluxscope
