#include "data/region/polygons.h"

#include <gdal_priv.h>
#include <ogrsf_frmts.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "data/core/error.h"
#include "data/core/text.h"
#include "data/gdal/gdal_setup.h"

namespace fluxscope {
namespace {

using Geometry = std::unique_ptr<OGRGeometry>;

Geometry checked(OGRGeometry* made) {
    if (!made) throw Error("a polygon is too tangled to be used", "mend it in a GIS");
    return Geometry(made);
}

void forPolygons(const OGRGeometry& geometry, const std::function<void(const OGRPolygon&)>& visit) {
    const OGRwkbGeometryType type = wkbFlatten(geometry.getGeometryType());
    if (type == wkbPolygon && !geometry.IsEmpty()) visit(*geometry.toPolygon());
    if (!OGR_GT_IsSubClassOf(type, wkbGeometryCollection)) return;
    for (const OGRGeometry* part : *geometry.toGeometryCollection()) forPolygons(*part, visit);
}

Path pathOf(const OGRLinearRing& ring) {
    Path path;
    for (const OGRPoint& point : ring) path.push_back({point.getX(), point.getY()});
    return path;
}

OGRLinearRing ringOf(const Path& path, double turn = 0) {
    OGRLinearRing ring;
    for (const LonLat place : path) ring.addPoint(place.lon + turn, place.lat);
    ring.closeRings();
    return ring;
}

OGRPolygon polygonOf(const Path& path, double turn = 0) {
    OGRPolygon polygon;
    const OGRLinearRing ring = ringOf(path, turn);
    polygon.addRing(&ring);
    return polygon;
}

// Each outer ring is followed by its holes.
Rings ringsOf(const OGRGeometry& geometry) {
    Rings rings;
    forPolygons(geometry, [&](const OGRPolygon& polygon) {
        for (const OGRLinearRing* ring : polygon) {
            Path& path = rings.emplace_back(pathOf(*ring));
            if (ring->isClockwise() == (ring == polygon.getExteriorRing())) std::ranges::reverse(path);
        }
    });
    return rings;
}

void addRings(OGRMultiPolygon& all, const Rings& rings) {
    for (const Path& path : rings) {
        const OGRLinearRing ring = ringOf(path);
        if (!ring.isClockwise()) all.addGeometry(std::make_unique<OGRPolygon>());
        all.getGeometryRef(all.getNumGeometries() - 1)->addRing(&ring);
    }
}

OGRMultiPolygon geometryOf(const Rings& rings) {
    OGRMultiPolygon all;
    addRings(all, rings);
    return all;
}

// With no jumps at the dateline, and closed over the pole that it goes round.
Path unwrapped(Path ring) {
    if (ring.front() != ring.back()) ring.push_back(ring.front());
    const auto isPolar = [&](LonLat place) {
        return place.lat * ring[0].lat > 0 && std::abs(place.lat) >= 45;
    };
    const Path shortWays = continuous(ring);
    const bool ringsAPole =
        std::abs(shortWays.back().lon - shortWays.front().lon) > 180 && std::ranges::all_of(ring, isPolar);
    // From -179.9 to 179.9 is more likely a band than a needle.
    const auto [west, east] = std::ranges::minmax(shortWays, {}, &LonLat::lon);
    const auto [south, north] = std::ranges::minmax(shortWays, {}, &LonLat::lat);
    const double width = east.lon - west.lon;
    const bool isSliver = ring.size() > 4 && width > 1e-3 && width < 2.5 && north.lat - south.lat > 3 * width;
    bool crosses = false;
    bool spans = false;
    double latitudes = 0;
    for (size_t k = 1; k < ring.size(); ++k) {
        const LonLat a = ring[k - 1], b = ring[k];
        if (!(std::abs(b.lon) <= 720 && std::abs(b.lat) <= 90.001)) {
            throw Error("a polygon has a corner at " + numberText(b.lon) + "," + numberText(b.lat) +
                            ", which is not a longitude and a latitude",
                        "give the longitude first, or keep the file's projection with it");
        }
        latitudes += b.lat;
        const double step = std::abs(b.lon - a.lon);
        if (step <= 180 || (std::abs(a.lat) >= 90 && a.lat == b.lat)) continue;
        const bool touchesDateline = std::abs(a.lon) == 180 || std::abs(b.lon) == 180;
        // Longitudes beyond 180 are often used so that a Pacific edge need not jump.
        if ((step < (std::max(a.lon, b.lon) > 180 ? 310 : 270) || isSliver) && !touchesDateline &&
            !ringsAPole) {
            throw Error("a polygon's edge from longitude " + numberText(a.lon) + " to " + numberText(b.lon) +
                            " could go either way round the Earth",
                        "add a corner between them, on the side that you mean");
        }
        ((step >= 270 || !touchesDateline) && step < 359.999 ? crosses : spans) = true;
    }
    // An edge from -180 to 180 is the side of a band if the ring makes sense so, and else a step over the
    // dateline.
    if (!crosses && (!spans || polygonOf(ring).IsValid())) return ring;
    ring = shortWays;
    if (std::abs(ring.back().lon - ring.front().lon) > 180) {
        // From its corner nearest to the pole, the way there crosses no edge.
        const double pole = latitudes > 0 ? 90 : -90;
        const double turn = ring.back().lon - ring.front().lon;
        ring.pop_back();
        const auto nearest =
            std::ranges::max_element(ring, {}, [&](LonLat place) { return place.lat * pole; });
        std::for_each(ring.begin(), nearest, [&](LonLat& place) { place.lon += turn; });
        std::ranges::rotate(ring, nearest);
        const LonLat start = ring.front();
        ring.insert(ring.end(),
                    {{start.lon + turn, start.lat}, {start.lon + turn, pole}, {start.lon, pole}, start});
    }
    return ring;
}

Rings ringsInside(const OGRGeometry& geometry) {
    std::vector<Rings> parts;
    forPolygons(geometry, [&](const OGRPolygon& polygon) {
        std::vector<Rings> holes(polygon.getNumInteriorRings());
        for (int k = 0; Rings& hole : holes)
            hole = fluxscope::ringsInside(pathOf(*polygon.getInteriorRing(k++)));
        Rings& part = parts.emplace_back(fluxscope::ringsInside(pathOf(*polygon.getExteriorRing())));
        const OGRMultiPolygon cut = geometryOf(unionOf(holes));
        if (!cut.IsEmpty()) part = ringsOf(*checked(geometryOf(part).Difference(&cut)));
    });
    return unionOf(parts);
}

void toLongitudesAndLatitudes(OGRGeometry& geometry, const OGRSpatialReference& own) {
    OGRSpatialReference degrees;
    degrees.SetWellKnownGeogCS("CRS84");
    degrees.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    OGREnvelope box;
    geometry.getEnvelope(&box);
    if (geometry.getDimension() > 0)
        geometry.segmentize(std::max(box.MaxX - box.MinX, box.MaxY - box.MinY) /
                            200);  // its edges are straight in its own map
    geometry.assignSpatialReference(&own);
    if (geometry.transformTo(&degrees) != OGRERR_NONE)
        throw Error("a polygon lies outside its projection", "check the file's projection");
}

GDALDatasetUniquePtr openPolygons(const std::string& path, const GdalScope& gdal) {
    [[maybe_unused]] static const bool once =
        (RegisterOGRGeoJSON(), RegisterOGRShape(), RegisterOGRGeoPackage(), true);
    const bool isText = path.starts_with('{');
    if (!isText && !std::filesystem::exists(path)) throw Error(path + " does not exist", "check its name");
    std::string name = isText ? path : gdalPath(path);
    if (!isText && lowerCase(path).ends_with(".zip")) {
        name = "/vsizip/{" + name + "}";
        for (const char* member : CPLStringList(VSIReadDirRecursive(name.c_str()))) {
            if (!lowerCase(member).ends_with(".shp") || contains(member, "__MACOSX")) continue;
            name += std::string("/") + member;
            break;
        }
    }
    GDALDatasetUniquePtr file(GDALDataset::Open(name.c_str(), GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR));
    gdal.check(file && file->GetLayerCount() > 0,
               (isText ? "the GeoJSON" : path) + " cannot be read as polygons",
               "give GeoJSON, a shapefile or a GeoPackage");
    return file;
}

// Without its rings. `number` counts from 1.
Feature labelled(const OGRFeature& feature, int number) {
    Feature result;
    int best = INT_MAX;
    for (int k = 0; k < feature.GetFieldCount(); ++k) {
        const OGRFieldDefn& field = *feature.GetFieldDefnRef(k);
        const std::string text(trimmed(feature.GetFieldAsString(k)));
        if (text.empty() || field.GetType() == OFTReal) continue;
        result.labels.push_back(text);
        const std::string key = lowerCase(field.GetNameRef());
        const int rank = key == "name"                                      ? 0
                         : contains(key, "name")                            ? 1
                         : isOneOf(key, {"region", "label", "title", "id"}) ? 2
                                                                            : INT_MAX;
        if (rank < best) std::tie(best, result.name) = std::tie(rank, text);
    }
    if (result.name.empty()) result.labels.push_back(result.name = std::to_string(number));
    return result;
}

}  // namespace

Rings ringsInside(const Path& ring) {
    if (ring.size() < 3) return {};
    const GdalScope gdal;
    const Path path = unwrapped(ring);
    const auto [west, east] = std::ranges::minmax(path, {}, &LonLat::lon);
    const OGRPolygon earth = polygonOf(GeoBox().outline());
    std::vector<Rings> parts;
    for (const double turn : {-720, -360, 0, 360, 720}) {
        if (west.lon + turn >= 180 || east.lon + turn <= -180) continue;
        Geometry part = checked(polygonOf(path, turn).MakeValid());
        if (west.lon + turn < -180 || east.lon + turn > 180)
            part = checked(geometryOf(ringsOf(*part)).Intersection(&earth));
        parts.push_back(ringsOf(*part));
    }
    return unionOf(parts);
}

Rings unionOf(std::span<const Rings> parts) {
    if (parts.size() < 2) return parts.empty() ? Rings() : parts[0];
    const GdalScope gdal;
    OGRMultiPolygon all;
    for (const Rings& part : parts) addRings(all, part);
    return ringsOf(*checked(all.UnaryUnion()));
}

Rings intersectionOf(const Rings& a, const Rings& b) {
    const GdalScope gdal;
    const OGRMultiPolygon other = geometryOf(b);
    return ringsOf(*checked(geometryOf(a).Intersection(&other)));
}

bool isPolygonFile(const std::string& path) {
    const std::string name = lowerCase(path);
    return isOneOf(std::filesystem::path(name).extension().string(),
                   {".geojson", ".json", ".shp", ".zip", ".gpkg"}) &&
           !name.ends_with(".zarr.zip");
}

std::vector<Feature> readPolygons(const std::string& path, const std::string& wanted) {
    const GdalScope gdal;
    const NoLinks offline;
    const GDALDatasetUniquePtr file = openPolygons(path, gdal);
    std::vector<Feature> features;
    std::vector<std::string> names;
    const auto isWanted = [&](const std::string& label) {
        return lowerCase(label) == lowerCase(trimmed(wanted));
    };
    for (OGRLayer* layer : file->GetLayers()) {
        for (const auto& stored : *layer) {
            Feature feature = labelled(*stored, std::ssize(names) + 1);
            names.push_back(feature.name);
            OGRGeometry* geometry = stored->GetGeometryRef();
            if (!geometry || (!wanted.empty() && std::ranges::none_of(feature.labels, isWanted))) continue;
            const OGRSpatialReference* projection = layer->GetSpatialRef();
            if (projection && !projection->IsGeographic()) toLongitudesAndLatitudes(*geometry, *projection);
            feature.rings = ringsInside(*geometry);
            const auto known = std::ranges::find(features, feature.name, &Feature::name);
            if (known != features.end()) {
                known->rings = unionOf(std::array{known->rings, feature.rings});
            } else if (!feature.rings.empty()) {
                features.push_back(std::move(feature));
            }
        }
    }
    gdal.check(true, path + " is damaged", "fetch it again");
    if (!features.empty()) return features;
    if (wanted.empty())
        throw Error(path + " has no polygon with an area", "give a file of polygons, not of points or lines");
    if (names.size() > 12) names.resize(13, ""), names.back() = "...";
    throw Error(path + " has no polygon named " + wanted, "choose one of " + join(names));
}

std::vector<Outline> readOutlines(const std::string& path) {
    const GdalScope gdal;
    const NoLinks offline;
    const GDALDatasetUniquePtr file = openPolygons(path, gdal);
    std::vector<Outline> outlines;
    for (OGRLayer* layer : file->GetLayers()) {
        const OGRSpatialReference* projection = layer->GetSpatialRef();
        for (const auto& stored : *layer) {
            Outline& outline = outlines.emplace_back(labelled(*stored, std::ssize(outlines) + 1).name);
            Geometry geometry(stored->StealGeometry());
            if (!geometry || geometry->IsEmpty()) continue;
            if (geometry->hasCurveGeometry()) geometry = checked(geometry->getLinearGeometry());
            geometry->flattenTo2D();
            if (projection && !projection->IsGeographic()) toLongitudesAndLatitudes(*geometry, *projection);
            outline.hasArea = geometry->getDimension() == 2;
            outline.wkb.resize(geometry->WkbSize());
            geometry->exportToWkb(wkbNDR, outline.wkb.data());
        }
    }
    gdal.check(true, path + " is damaged", "fetch it again");
    return outlines;
}

std::vector<std::string> featureNames(const std::string& path) {
    const GdalScope gdal;
    const NoLinks offline;
    const GDALDatasetUniquePtr file = openPolygons(path, gdal);
    std::set<std::string> names;
    for (const auto& stored : *file->GetLayer(0)) names.insert(labelled(*stored, 0).name);
    return {names.begin(), names.end()};
}

std::string toGeoJson(std::span<const Feature> features) {
    using nlohmann::json;
    json all = json::array();
    for (const Feature& feature : features) {
        json polygons = json::array();
        for (const Path& ring : feature.rings) {
            if (!ringOf(ring).isClockwise()) polygons.push_back(json::array());
            json& corners = polygons.back().emplace_back();
            for (const LonLat place : ring) corners.push_back({place.lon, place.lat});
        }
        all.push_back({{"type", "Feature"},
                       {"properties", {{"name", feature.name}}},
                       {"geometry", {{"type", "MultiPolygon"}, {"coordinates", polygons}}}});
    }
    return R"({"type":"FeatureCollection","features":)" +
           all.dump(-1, ' ', false, json::error_handler_t::replace) + "}";
}

}  // namespace fluxscope
