#include "app/workspace/drawn_shapes.h"

#include "data/core/text.h"

namespace fluxscope {
namespace {

// Nothing if the text is anything else, such as a name.
std::optional<DrawnShape> shapeOf(const Parameter& parameter, const std::string& text) try {
    using Kind = DrawnShape::Kind;
    const auto arguments = [&] { return Arguments({&parameter, 1}, {{parameter.name, text}}); };
    if (parameter.type == Parameter::Type::Place)
        return DrawnShape{Kind::Point, {arguments().place(parameter.name).at}};
    if (parameter.type == Parameter::Type::Line)
        return DrawnShape{Kind::Line, arguments().line(parameter.name)};
    Path ring = parameter.type == Parameter::Type::Region ? outlineFromText(text) : Path();
    if (ring.empty()) return {};
    ring.pop_back();
    return boxFromText(text) ? DrawnShape{Kind::Box, ring} : DrawnShape{Kind::Polygon, continuous(ring)};
} catch (const Error&) {
    return {};
}

}  // namespace

Path DrawnShape::outline() const {
    Path path = corners;
    if (kind == Kind::Box || kind == Kind::Polygon) path.push_back(corners.front());
    return kind == Kind::Polygon ? continuous(path) : path;
}

DrawnShape DrawnShape::moved(int corner, LonLat by) const {
    DrawnShape shape = *this;
    const auto [south, north] = std::ranges::minmax(corners, {}, &LonLat::lat);
    if (corner < 0) by.lat = std::clamp(by.lat, -90 - south.lat, 90 - north.lat);
    for (int k = 0; LonLat& place : shape.corners) {
        // A box's corner takes its two sides with it.
        const bool isTaken = corner < 0 || k++ == corner;
        if (isTaken || (kind == Kind::Box && place.lon == corners[corner].lon)) place.lon += by.lon;
        if (isTaken || (kind == Kind::Box && place.lat == corners[corner].lat))
            place.lat = std::clamp(place.lat + by.lat, -90.0, 90.0);
    }
    return shape;
}

std::string DrawnShape::text() const {
    const auto [west, east] = std::ranges::minmax(corners, {}, &LonLat::lon);
    const auto [south, north] = std::ranges::minmax(corners, {}, &LonLat::lat);
    // To about a fiftieth of a box, and more finely for what may have details.
    const double size = std::max({east.lon - west.lon, north.lat - south.lat, 1e-4});
    const double unit =
        kind == Kind::Point
            ? 1e-4
            : std::min(std::pow(10, std::floor(std::log10(size / (kind == Kind::Box ? 20 : 100)))), 1.0);
    const auto rounded = [unit](double degrees) { return std::round(degrees / unit) * unit + 0.0; };
    const auto placeText = [](double lon, double lat) {
        return numberText(lon, 9) + "," + numberText(lat, 9);
    };
    if (kind == Kind::Box) {
        const bool isRing = east.lon - west.lon > 359;
        return placeText(isRing ? -180 : wrapLongitude(rounded(west.lon)), rounded(south.lat)) + "," +
               placeText(isRing ? 180 : 0 - wrapLongitude(-rounded(east.lon)), rounded(north.lat));
    }
    // A polygon's longitudes run on over the dateline, so that no edge is in doubt.
    const double turn = wrapLongitude(corners[0].lon) - corners[0].lon;
    std::vector<std::string> places;
    for (const LonLat place : corners)
        places.push_back(
            placeText(kind == Kind::Polygon ? rounded(place.lon + turn) : wrapLongitude(rounded(place.lon)),
                      rounded(place.lat)));
    return join(places, ",");
}

std::vector<DrawnShape> shapesOf(const Analysis& analysis) {
    std::vector<DrawnShape> shapes;
    for (const Parameter& parameter : operation(analysis.operation).parameters) {
        if (!analysis.arguments.contains(parameter.name)) continue;
        for (size_t entry = 0; const std::string& text : split(analysis.arguments.at(parameter.name), "\n")) {
            if (const auto shape = shapeOf(parameter, text))
                shapes.push_back({shape->kind, shape->corners, parameter.name, entry});
            ++entry;
        }
    }
    return shapes;
}

void replaceShape(Analysis& analysis, const DrawnShape& shape) {
    std::vector<std::string> entries = split(analysis.arguments[shape.option], "\n");
    entries.resize(std::max(entries.size(), shape.entry + 1));
    // A place keeps its depth.
    const std::vector<double> old = parseNumbers(entries[shape.entry]);
    entries[shape.entry] =
        shape.text() +
        (shape.kind == DrawnShape::Kind::Point && old.size() == 3 ? "," + numberText(old[2]) : "");
    analysis.arguments[shape.option] = join(entries, "\n");
}

}  // namespace fluxscope
