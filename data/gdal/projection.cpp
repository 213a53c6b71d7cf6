#include "data/gdal/projection.h"

#include <cpl_string.h>
#include <ogr_spatialref.h>
#include <tbb/enumerable_thread_specific.h>

#include <mutex>

#include "data/core/error.h"
#include "data/core/text.h"
#include "data/gdal/gdal_setup.h"
#include "data/grid/sphere.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

using Transform = std::unique_ptr<OGRCoordinateTransformation>;

// There and back may differ by metres where PROJ changes from one datum shift to the next. A point that is
// off the Earth comes back very much further away.
constexpr double roundTripM = 200;

constexpr const char* remedy = "give its crs_wkt, or a PROJ string or an EPSG code as that, with --set";

// As WKT, a PROJ string or a code.
std::optional<OGRSpatialReference> statedSystem(const Attributes& mapping, GdalScope& gdal) {
    for (const char* key : {"crs_wkt", "spatial_ref", "esri_pe_string", "proj4_string", "proj4", "proj4text",
                            "proj4_params", "proj4string", "proj_string", "proj", "epsg_code", "epsg"}) {
        const auto found = mapping.find(key);
        if (found == mapping.end() || found->second.text.empty()) continue;
        const std::string text = (found->second.numbers.size() == 1 ? "EPSG:" : "") + found->second.text;
        OGRSpatialReference system;
        const bool understood =
            system.SetFromUserInput(
                text.c_str(), OGRSpatialReference::SET_FROM_USER_INPUT_LIMITATIONS_get()) == OGRERR_NONE;
        if (found->second.overridden)
            gdal.check(understood, "the given projection is not understood", remedy);
        gdal.forget();
        if (understood) return system;
    }
    return std::nullopt;
}

OGRSpatialReference cfSystem(const Attributes& mapping, std::optional<double> metresPerUnit, GdalScope& gdal,
                             std::vector<std::string>& assumptions) {
    CPLStringList pairs;
    for (const auto& [key, attribute] : mapping) {
        if (key == "crs_wkt" || key == "spatial_ref") continue;
        // The false origin is in the units of the axes.
        const double factor = key.starts_with("false_") ? metresPerUnit.value_or(1) : 1;
        std::vector<std::string> numbers;
        numbers.reserve(attribute.numbers.size());
        for (const double number : attribute.numbers) numbers.push_back(numberText(number * factor));
        pairs.SetNameValue(key.c_str(), (numbers.empty() ? attribute.text : join(numbers, ",")).c_str());
    }
    const std::string name = pairs.FetchNameValueDef("grid_mapping_name", "");
    OGRSpatialReference system;
    const bool understood = !name.empty() && system.importFromCF1(pairs.List(), "m") == OGRERR_NONE &&
                            (system.IsProjected() || system.IsDerivedGeographic() ||
                             (system.IsGeographic() && name == "latitude_longitude"));
    gdal.check(understood, "its projection" + (name.empty() ? "" : ", " + name + ",") + " is not understood",
               remedy);
    if (system.IsProjected() && !mapping.contains("earth_radius") && !mapping.contains("semi_major_axis")) {
        assumptions.emplace_back("Its projection gives no figure of the Earth, so WGS84 is used.");
    }
    return system;
}

std::optional<double> radiansPer(const std::string& units) {
    const std::string name = lowerCase(units);
    if (name.starts_with("deg")) return radiansPerDegree;
    if (name.starts_with("microrad") || name == "urad") return 1e-6;
    return name.starts_with("rad") ? std::optional(1.0) : std::nullopt;
}

// Of a geostationary view, whose coordinates are scan angles times this; else 0.
double satelliteHeightM(const OGRSpatialReference& system) {
    char* text = nullptr;
    system.exportToProj4(&text);
    const CPLStringList words(CSLTokenizeString(text ? text : ""));
    CPLFree(text);
    const bool geostationary = std::string(words.FetchNameValueDef("+proj", "")) == "geos";
    return geostationary ? CPLAtof(words.FetchNameValueDef("+h", "0")) : 0;
}

// Older PROJ strings give a rotated pole as a projection whose "metre" is a radian.
bool isAngular(const OGRSpatialReference& system) {
    return system.IsGeographic() || std::abs(system.GetLinearUnits() / radiansPerDegree - 1) < 1e-6;
}

// From the axes' unit to the projection's.
double unitFactor(const OGRSpatialReference& system, const std::string& units) {
    if (units.empty()) return 1;
    const double own = system.IsGeographic() ? system.GetAngularUnits() : system.GetLinearUnits();
    if (const auto radians = radiansPer(units)) {
        if (isAngular(system)) return *radians / own;
        if (const double height = satelliteHeightM(system); height > 0) return *radians * height / own;
    } else if (const auto metres = conversionFactor(units, "m"); metres && !isAngular(system)) {
        return *metres / own;
    }
    throw Error("its axes are in '" + units + "', which does not fit its projection",
                "give their units with --set");
}

std::optional<MapPoint> transformed(OGRCoordinateTransformation& transform, double x, double y) {
    if (!std::isfinite(x + y) || !transform.Transform(1, &x, &y) || !std::isfinite(x + y))
        return std::nullopt;
    return MapPoint{x, y};
}

}  // namespace

// A transformation serves one thread at a time, so each thread copies the first pair.
struct Projection::Transforms {
    struct Pair {
        Transform toPlace;
        Transform toMap;
    };
    Pair first;
    std::mutex mutex;
    tbb::enumerable_thread_specific<Pair> copies;

    Pair& local() {
        Pair& own = copies.local();
        if (own.toPlace && own.toMap) return own;
        const GdalScope gdal;
        const std::scoped_lock lock(mutex);
        own = {Transform(first.toPlace->Clone()), Transform(first.toMap->Clone())};
        gdal.check(own.toPlace && own.toMap, "a projection cannot be set up");
        own.toPlace->SetEmitErrors(false);
        own.toMap->SetEmitErrors(false);
        return own;
    }
};

Projection::Projection(const Attributes& mapping, const std::string& units,
                       std::vector<std::string>& assumptions)
    : transforms_(std::make_unique<Transforms>()) {
    GdalScope gdal;
    auto stated = statedSystem(mapping, gdal);
    OGRSpatialReference system =
        stated ? std::move(*stated) : cfSystem(mapping, conversionFactor(units, "m"), gdal, assumptions);
    system.StripVertical();
    gdal.check(system.IsProjected() || system.IsGeographic(), "its coordinates are not tied to the Earth",
               remedy);
    if (units.empty()) assumptions.emplace_back("Its axes have no units, so its projection's are used.");
    const double factor = unitFactor(system, units);
    gdal.forget();

    const auto given = mapping.find(affineAttribute);
    const bool turned = given != mapping.end() && given->second.numbers.size() == affine_.size();
    if (turned) std::ranges::copy(given->second.numbers, affine_.begin());
    for (double& term : affine_) term *= factor;

    OGRSpatialReference earth;
    earth.importFromEPSG(4326);
    earth.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    system.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    auto& [there, back] = transforms_->first;
    there.reset(OGRCreateCoordinateTransformation(&system, &earth));
    back.reset(OGRCreateCoordinateTransformation(&earth, &system));
    gdal.check(there && back, "its projection cannot be turned into longitudes and latitudes", remedy);

    const double own = system.IsGeographic() ? system.GetAngularUnits() : system.GetLinearUnits();
    metresPerUnit_ = factor * own * (isAngular(system) ? earthRadiusM : 1);
    ellipsoidal_ = !isAngular(system) && system.GetInvFlattening() > 0;
    if (!turned) period_ = isAngular(system) ? 2 * std::numbers::pi / (factor * own) : cylinderPeriod();
}

Projection::~Projection() = default;

// On a cylinder x depends on the longitude alone, and in proportion.
double Projection::cylinderPeriod() const {
    constexpr double lon = 10.123;  // where no map has its seam
    constexpr double step = 0.01;
    const auto start = toMap({lon, 0});
    const auto east = toMap({lon + step, 0});
    const auto north = toMap({lon + step, 50});
    if (!start || !east || !north || std::abs(north->x - east->x) * metresPerUnit_ > 1e-3) return 0;
    return std::abs(east->x - start->x) * 360 / step;
}

std::optional<LonLat> Projection::inverse(MapPoint point) const {
    const auto [a, b, c, d, e, f] = affine_;
    const auto place = transformed(*transforms_->local().toPlace, a + b * point.x + c * point.y,
                                   d + e * point.x + f * point.y);
    if (!place || std::abs(place->y) > 90 + 1e-9) return std::nullopt;
    return LonLat{wrapLongitude(place->x), std::clamp(place->y, -90.0, 90.0)};
}

std::optional<MapPoint> Projection::toMap(LonLat place) const {
    const auto own = transformed(*transforms_->local().toMap, wrapLongitude(place.lon), place.lat);
    if (!own) return std::nullopt;
    const auto [a, b, c, d, e, f] = affine_;
    const double x = own->x - a;
    const double y = own->y - d;
    return MapPoint{(f * x - c * y) / (b * f - c * e), (b * y - e * x) / (b * f - c * e)};
}

std::optional<LonLat> Projection::toPlace(MapPoint point) const {
    const auto place = inverse(point);
    if (!place || period_ > 0) return place;
    // Past the edge of a map such as the sinusoidal, PROJ goes on round the Earth. At the very edge, the way
    // back may lead to the opposite one, so it is also tried from just to each side.
    for (const double nudge : {0.0, -1e-7, 1e-7}) {
        const auto back = toMap({place->lon + nudge, place->lat});
        if (back && std::hypot(back->x - point.x, back->y - point.y) * metresPerUnit_ < roundTripM)
            return place;
    }
    return std::nullopt;
}

bool Projection::shows(LonLat place, MapPoint point) const {
    if (period_ > 0) return true;
    const auto back = inverse(point);
    return back && length(sphere::toVector(*back) - sphere::toVector(place)) * earthRadiusM < roundTripM;
}

// The product of WGS84's two radii of curvature, over the square of our radius.
double Projection::areaFactor(double lat) const {
    if (!ellipsoidal_) return 1;
    constexpr double eccentricitySquared = 0.00669437999014;
    constexpr double semiMinorAxisM = 6356752.314245;
    const double sine = std::sin(lat * radiansPerDegree);
    const double ratio = semiMinorAxisM / (1 - eccentricitySquared * sine * sine) / earthRadiusM;
    return ratio * ratio;
}

GeoBox areaOfUse(const std::string& system) {
    const GdalScope gdal;
    OGRSpatialReference parsed;
    parsed.SetFromUserInput(system.c_str(), OGRSpatialReference::SET_FROM_USER_INPUT_LIMITATIONS_get());
    GeoBox box;
    const bool isStated = parsed.GetAreaOfUse(&box.west, &box.south, &box.east, &box.north, nullptr);
    return isStated && box.south >= -90 && box.widthDegrees() < 359 ? box
           : isStated && box.south >= -90                           ? GeoBox{-180, box.south, 180, box.north}
                                                                    : GeoBox();
}

}  // namespace fluxscope
