#include "data/region/region.h"

#include <filesystem>

#include "data/core/process.h"
#include "data/core/text.h"
#include "data/grid/make_grid.h"
#include "data/grid/shape.h"
#include "data/region/mask_regions.h"
#include "data/region/polygons.h"

namespace fluxscope {
namespace {

// Natural Earth's marine polygons.
std::string seasFile() { return ownResource("seas.zip"); }

std::vector<Region> regionsOf(std::vector<Feature> features) {
    std::vector<Region> regions;
    regions.reserve(features.size());
    for (Feature& feature : features)
        regions.push_back(regionOf(feature.name, Shape(std::move(feature.rings))));
    return regions;
}

std::vector<Region> seasNamed(const std::string& name) {
    if (name == "seas") return regionsOf(readPolygons(seasFile(), ""));
    if (const std::vector<std::string> names = split(name, "+"); names.size() > 1) {
        std::vector<Region> parts;
        for (const std::string& part : names)
            std::ranges::copy(seasNamed(std::string(trimmed(part))), std::back_inserter(parts));
        return {regionOf(name, *united(parts).shape)};
    }
    std::vector<std::string> alike;
    for (const std::string& sea : seaNames()) {
        if (lowerCase(sea) == lowerCase(name)) return regionsOf(readPolygons(seasFile(), sea));
        if (alike.size() < 12 && contains(lowerCase(sea), lowerCase(name))) alike.push_back(sea);
    }
    throw Error("the region '" + name + "' is neither a file nor a sea",
                alike.empty()
                    ? "give W,S,E,N, the corners of a polygon, a file, or a name such as \"North Sea\""
                    : "choose one of " + join(alike));
}

const Shape& allSeas() {
    static const Shape seas = [] {
        std::vector<Rings> parts;
        for (Feature& sea : readPolygons(seasFile(), "")) parts.push_back(std::move(sea.rings));
        return Shape(unionOf(parts));
    }();
    return seas;
}

}  // namespace

Region regionOf(std::string name, Shape shape) {
    const auto shared = std::make_shared<const Shape>(std::move(shape));
    return {std::move(name), shared, [shared](const Grid& grid) {
                return shared->isEverywhere() ? std::vector<double>(grid.cellCount(), 1)
                                              : grid.coveredFractions(*shared);
            }};
}

Region everywhere() { return regionOf("", GeoBox()); }

std::optional<GeoBox> boxFromText(const std::string& text) {
    const std::vector<double> n = parseNumbers(text);
    if (n.size() != 4) return {};
    const double width = n[2] >= n[0] ? n[2] - n[0] : wrapLongitude(n[2] - n[0], 0);
    if (!(std::abs(n[0]) <= 360 && std::abs(n[2]) <= 360 && n[1] >= -90 && n[3] <= 90 && n[1] < n[3]) ||
        width == 0) {
        throw Error(
            "the region cannot be '" + text + "'",
            "give WEST,SOUTH,EAST,NORTH in degrees, with south below north, and west apart from east");
    }
    // A box that is already in range is kept to the last digit.
    const bool inRange = std::abs(n[0]) <= 180 && std::abs(n[2]) <= 180;
    return inRange ? GeoBox{n[0], n[1], n[2], n[3]} : boxFrom(n[0], width, n[1], n[3]);
}

Path outlineFromText(const std::string& text) {
    if (const auto box = boxFromText(text)) return box->outline();
    const std::vector<double> numbers = parseNumbers(text);
    if (numbers.empty()) return {};
    Path ring;
    for (size_t k = 0; k + 1 < numbers.size(); k += 2) {
        if (std::abs(numbers[k]) <= 720 && std::abs(numbers[k + 1]) <= 90)
            ring.push_back({numbers[k], numbers[k + 1]});
    }
    if (ring.size() < 3 || 2 * ring.size() != numbers.size())
        throw Error("the region cannot be '" + text + "'",
                    "give WEST,SOUTH,EAST,NORTH in degrees, or LON,LAT of three corners or more");
    ring.push_back(ring.front());
    return ring;
}

bool namesSeas(const std::string& text) {
    if (!parseNumbers(text).empty() || text.starts_with('{')) return false;
    const Reference reference(text);
    return !reference.namesFile() ||
           (!isPolygonFile(reference.path) && std::ranges::count(seaNames(), lowerCase(text), lowerCase) > 0);
}

std::vector<Region> regionsFromText(const std::string& text,
                                    const std::map<std::string, std::string>& overrides) {
    if (const auto box = boxFromText(text)) return {regionOf("", *box)};
    if (const Path ring = outlineFromText(text); !ring.empty()) {
        Rings rings = ringsInside(ring);
        if (rings.empty())
            throw Error("the polygon " + text + " has no area", "give corners that do not lie on one line");
        return {regionOf("", Shape(std::move(rings)))};
    }
    if (text.starts_with('{')) return regionsOf(readPolygons(text, ""));
    const Reference reference(text);
    if (isPolygonFile(reference.path)) return regionsOf(readPolygons(reference.path, reference.name));
    return namesSeas(text) ? seasNamed(std::string(trimmed(text))) : maskRegions(reference, overrides);
}

Region united(std::span<const Region> regions) {
    if (regions.size() == 1) return regions[0];
    if (std::ranges::all_of(regions, [](const Region& region) { return region.shape != nullptr; })) {
        std::vector<Rings> parts;
        for (const Region& region : regions) parts.push_back(region.shape->rings());
        return regionOf("", Shape(unionOf(parts)));
    }
    return {.coveredFractions = [all = std::vector(regions.begin(), regions.end())](const Grid& grid) {
        std::vector<double> shares(grid.cellCount());
        for (const Region& region : all)
            std::ranges::transform(region.coveredFractions(grid), shares, shares.begin(),
                                   [](double a, double b) { return std::min(a + b, 1.0); });
        return shares;
    }};
}

Region relativeToSea(const Region& region, const std::vector<float>& seaFractions) {
    if (region.maskedFractions) {
        return {region.name, nullptr, [=](const Grid& grid) {
                    std::vector<double> shares = region.coveredFractions(grid);
                    for (size_t cell = 0; const double masked : region.maskedFractions(grid))
                        shares[cell] /= std::max({masked, 1.0 * seaFractions[cell], 1e-6}), ++cell;
                    return shares;
                }};
    }
    if (!region.shape || region.shape->isEverywhere()) return region;
    return {region.name, region.shape, [region](const Grid& grid) {
                std::vector<double> shares = region.coveredFractions(grid);
                const std::vector<double> sea = grid.coveredFractions(allSeas());
                const std::vector<double> own =
                    grid.coveredFractions(Shape(intersectionOf(region.shape->rings(), allSeas().rings())));
                for (size_t cell = 0; cell < shares.size(); ++cell) {
                    if (sea[cell] > 1e-6) shares[cell] = std::min(own[cell] / sea[cell], 1.0);
                }
                return shares;
            }};
}

std::vector<std::string> seaNames() { return featureNames(seasFile()); }

std::string asGeoJson(std::span<const Region> regions) {
    std::vector<Feature> features;
    for (const Region& region : regions) features.push_back({region.name, {}, region.shape->rings()});
    return toGeoJson(features);
}

}  // namespace fluxscope
