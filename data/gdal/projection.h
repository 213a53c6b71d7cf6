// Between the coordinates of a map projection and places on the Earth.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "data/dataset/dataset.h"
#include "data/grid/lon_lat.h"

namespace fluxscope {

// An attribute of a grid mapping whose axes are turned or sheared against its projection's: a, b, c, d, e, f
// such that the projection's coordinates are a + b x + c y and d + e x + f y.
inline constexpr const char* affineAttribute = "fluxscope_affine";

struct MapPoint {
    double x = 0;
    double y = 0;
};

// Safe to use from many threads at once.
class Projection {
public:
    // From the attributes of a CF grid mapping, for axes in `units`. Throws if either is not understood.
    Projection(const Attributes& mapping, const std::string& units, std::vector<std::string>& assumptions);
    ~Projection();

    // Nothing off the Earth, or on the side of it that the map does not show.
    std::optional<LonLat> toPlace(MapPoint point) const;
    std::optional<MapPoint> toMap(LonLat place) const;

    // Whether a place is truly at the point that toMap() gave: some formulas fold the far side onto the map.
    bool shows(LonLat place, MapPoint point) const;

    // How far x runs in one turn of the Earth, on a cylindrical map; else 0.
    double period() const { return period_; }

    // Nominal: the map's own distortion is not counted.
    double metresPerUnit() const { return metresPerUnit_; }

    // A true area at this latitude, over that which the same longitudes and latitudes span on our sphere.
    double areaFactor(double lat) const;

private:
    struct Transforms;
    std::optional<LonLat> inverse(MapPoint point) const;
    double cylinderPeriod() const;

    std::unique_ptr<Transforms> transforms_;
    std::array<double, 6> affine_{0, 1, 0, 0, 0, 1};  // from the axes to the projection's own unit
    double period_ = 0;
    double metresPerUnit_ = 1;
    bool ellipsoidal_ = false;
};

// What a code such as EPSG:3413 is meant for; the world if it does not say.
GeoBox areaOfUse(const std::string& system);

}  // namespace fluxscope
