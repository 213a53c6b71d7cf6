#include "render/map/map_frame.h"

#include <format>

#include "data/core/error.h"
#include "data/core/text.h"
#include "data/device/parallel.h"
#include "data/grid/make_grid.h"
#include "render/figure/isolines.h"

namespace fluxscope {
namespace {

bool goesRound(const GeoBox& box) { return box.widthDegrees() > 350; }
bool isWorld(const GeoBox& box) { return goesRound(box) && box.south < -20 && box.north > 20; }

struct Choice {
    std::string text;
    GeoBox extent;
    LonLat centre;
};

std::string presetFor(const GeoBox& box, bool followsGrid) {
    const double lat = (box.south + box.north) / 2;
    if (isWorld(box)) return box.north - box.south > 120 ? "robinson" : "plate-carree";
    if (std::abs(lat) > 66 || (goesRound(box) && std::abs(lat) > 45))
        return lat > 0 ? "north-polar" : "south-polar";
    return followsGrid && std::abs(lat) > 30 && box.widthDegrees() < 120 ? "lambert" : "plate-carree";
}

Choice choiceOf(const MapLook& look, const Grid& grid) {
    GeoBox box = look.extent.value_or(grid.extent());
    const std::string name = !look.projection.empty()
                                 ? look.projection
                                 : presetFor(box, !look.extent && grid.kind() != Grid::Kind::Rectilinear);
    const bool isCode = !contains(name, "+proj=") && std::ranges::count(projectionPresets(), name) == 0;
    // A projection that cannot show the world gets its usual part of it.
    if (!look.extent && isWorld(box)) {
        box = isCode                  ? areaOfUse(name)
              : name == "north-polar" ? GeoBox{-180, 50, 180, 90}
              : name == "south-polar" ? GeoBox{-180, -90, 180, -45}
              : name == "mercator"    ? GeoBox{-180, -75, 180, 80}
              : name == "lambert"
                  ? boxFrom(look.centralLon.value_or(0) - 45, 90, look.centralLat.value_or(45) < 0 ? -70 : 20,
                            look.centralLat.value_or(45) < 0 ? -20 : 70)
              : box.north - box.south > 120 ? GeoBox()
                                            : box;
    }
    const LonLat centre = {
        (isCode || contains(name, "longlat") ? std::nullopt : look.centralLon)
            .value_or(goesRound(box) ? 0 : wrapLongitude(box.west + box.widthDegrees() / 2)),
        look.centralLat.value_or(isWorld(box) ? 0 : (box.south + box.north) / 2)};
    const double sixth = (box.north - box.south) / 6;
    const bool isConic = std::abs(box.south + box.north) > 1;  // about the equator, the cone is a cylinder
    const std::map<std::string, std::string> presets = {
        {"plate-carree",
         std::format("eqc +lat_ts={}", goesRound(box) ? 0 : std::round(std::clamp(centre.lat, -80.0, 80.0)))},
        {"robinson", "robin"},
        {"equal-earth", "eqearth"},
        {"mollweide", "moll"},
        {"mercator", "merc"},
        {"north-polar", "stere +lat_0=90"},
        {"south-polar", "stere +lat_0=-90"},
        {"orthographic", std::format("ortho +lat_0={}", centre.lat)},
        {"lambert", isConic ? std::format("lcc +lat_0={} +lat_1={} +lat_2={}", centre.lat, box.south + sixth,
                                          box.north - sixth)
                            : "merc"},
        {"lambert-azimuthal", std::format("laea +lat_0={}", centre.lat)}};
    const std::string meridian = std::format(" +lon_0={}", centre.lon);
    if (presets.contains(name))
        return {"+proj=" + presets.at(name) + meridian + " +R=" + numberText(earthRadiusM), box, centre};
    return {name + (contains(name, "+proj=") && !contains(name, "lon_0") && !contains(name, "utm") &&
                            !contains(name, "longlat")
                        ? meridian
                        : ""),
            box, centre};
}

// Of the extent, or of the grid itself where that is askew.
std::vector<LonLat> placesIn(const Choice& choice, const Grid* grid) {
    constexpr int count = 90;
    const GeoBox& box = choice.extent;
    const double west = goesRound(box) ? choice.centre.lon - 180 + 1e-7 : box.west + 1e-7;
    const double width = (goesRound(box) ? 360 : box.widthDegrees()) - 2e-7;
    std::vector<LonLat> places;
    for (int j = 0; j <= count; ++j) {
        for (int i = 0; i <= 2 * count; ++i) {
            const double across = 0.5 * i / count, up = 1.0 * j / count;
            places.push_back(grid ? grid->position({across * grid->nx() - 0.5, up * grid->ny() - 0.5})
                                  : LonLat{west + across * width, std::lerp(box.south, box.north, up)});
        }
    }
    return places;
}

// Adds the way from one place to the next, halving it until its pieces are short or show a break.
struct Tracer {
    struct Point {
        LonLat place;
        std::optional<QPointF> unit;
    };
    const MapFrame& frame;
    std::vector<QPolygonF> lines;
    bool isOpen = false;

    Point at(LonLat place) const { return {place, frame.unitOf(place)}; }

    void add(const Point& from, const Point& to, int depth = 0) {
        constexpr double longest = 0.006;
        if (from.unit && to.unit && (*to.unit - *from.unit).manhattanLength() < longest) {
            if (!std::exchange(isOpen, true)) lines.push_back({*from.unit});
            QPolygonF& line = lines.back();
            if (line.size() > 1 && (line.back() - line[line.size() - 2]).manhattanLength() < longest / 20)
                line.pop_back();
            line << *to.unit;
        } else if ((!from.unit && !to.unit) || depth == 14) {
            isOpen = false;
        } else {
            const Point middle =
                at({(from.place.lon + to.place.lon) / 2, (from.place.lat + to.place.lat) / 2});
            add(from, middle, depth + 1);
            add(middle, to, depth + 1);
        }
    }
};

}  // namespace

std::vector<std::string> projectionPresets() {
    return {"plate-carree", "robinson",    "equal-earth",  "mollweide", "mercator",
            "north-polar",  "south-polar", "orthographic", "lambert",   "lambert-azimuthal"};
}

MapFrame::MapFrame(const MapLook& look, const Grid& grid) {
    const Choice choice = choiceOf(look, grid);
    text_ = choice.text;
    try {
        std::vector<std::string> unused;
        projection_ = std::make_unique<Projection>(
            Attributes{{"crs_wkt", {.text = text_, .overridden = true}}}, "", unused);
    } catch (const Error&) {
        throw Error("the projection '" + look.projection + "' is not understood",
                    "give a PROJ string, a code such as EPSG:3413, or one of " + join(projectionPresets()));
    }
    const bool isAskew = !look.extent && choice.extent == grid.extent() && !isWorld(choice.extent) &&
                         (grid.kind() == Grid::Kind::Curvilinear || grid.kind() == Grid::Kind::Projected);
    if (goesRound(choice.extent) && !isAskew) latitudes_ = {choice.extent.south, choice.extent.north};
    fitTo(placesIn(choice, isAskew ? &grid : nullptr), choice.centre);
    findReach();
}

void MapFrame::fitTo(std::span<const LonLat> places, LonLat centre) {
    // Some projections send the far side, or a pole, to infinity.
    constexpr double farthestM = 2.3e7;
    const auto middle = projection_->toMap(centre);
    QPolygonF points;
    for (const LonLat place : places) {
        const auto point = projection_->toMap(place);
        if (point && projection_->shows(place, *point) &&
            (!middle ||
             std::hypot(point->x - middle->x, point->y - middle->y) * projection_->metresPerUnit() <
                 farthestM))
            points << QPointF(point->x, point->y);
    }
    bounds_ = points.boundingRect();
    if (!(aspect() > 0.01 && aspect() < 100))
        throw Error("the projection shows none of the map's extent, or only a strip",
                    "move its centre, or choose another projection or extent");
    // A horizon lies between the places that were tried.
    if (points.size() < std::ssize(places)) bounds_ += QMarginsF(1, 1, 1, 1) * (bounds_.width() / 2000);
}

void MapFrame::findReach() {
    constexpr int count = 60;
    std::optional<double> first;
    QPolygonF places;
    for (int j = 0; j <= count; ++j) {
        for (int i = 0; i <= count; ++i) {
            const auto place = placeAt({1.0 * i / count, 1.0 * j / count});
            if (place)
                places << QPointF(wrapLongitude(place->lon, first.emplace(first.value_or(place->lon)) - 180),
                                  place->lat);
        }
    }
    QRectF box = places.boundingRect();
    box += QMarginsF(box.width(), box.height(), box.width(), box.height()) / 15;
    const bool hasNorth = unitOf({0, 90}).has_value(), hasSouth = unitOf({0, -90}).has_value();
    const double south = hasSouth ? -90 : std::max(box.top(), -90.0),
                 north = hasNorth ? 90 : std::min(box.bottom(), 90.0);
    reach_ = hasNorth || hasSouth || box.width() > 170 ? GeoBox{-180, south, 180, north}
                                                       : boxFrom(box.left(), box.width(), south, north);
}

std::optional<LonLat> MapFrame::placeAt(QPointF unit) const {
    if (!(unit.x() >= 0 && unit.x() <= 1 && unit.y() >= 0 && unit.y() <= 1)) return {};
    const auto place = projection_->toPlace(
        {bounds_.left() + unit.x() * bounds_.width(), bounds_.bottom() - unit.y() * bounds_.height()});
    return place && place->lat >= latitudes_.low - 1e-7 && place->lat <= latitudes_.high + 1e-7
               ? place
               : std::nullopt;
}

std::optional<QPointF> MapFrame::unitOf(LonLat place) const {
    const auto point = place.lat >= latitudes_.low && place.lat <= latitudes_.high ? projection_->toMap(place)
                                                                                   : std::nullopt;
    if (!point) return {};
    const QPointF unit((point->x - bounds_.left()) / bounds_.width(),
                       (bounds_.bottom() - point->y) / bounds_.height());
    const bool isInside = std::max(std::abs(unit.x() - 0.5), std::abs(unit.y() - 0.5)) <= 0.50001;
    return isInside && projection_->shows(place, *point) ? std::optional(unit) : std::nullopt;
}

std::vector<QPolygonF> MapFrame::traced(const Path& path) const {
    Tracer tracer = {*this};
    const double longest = std::min(reach_.widthDegrees(), reach_.north - reach_.south) / 50;
    const auto at = [&](LonLat place) {
        return reach_.contains(place) ? tracer.at(place) : Tracer::Point{place};
    };
    Tracer::Point last = path.empty() ? Tracer::Point() : at(path[0]);
    for (size_t k = 1; k < path.size(); ++k) {
        const LonLat a = path[k - 1], b = path[k];
        const int pieces =
            std::clamp(std::ceil(std::hypot(b.lon - a.lon, b.lat - a.lat) / longest), 1.0, 1e5);
        for (int piece = 1; piece <= pieces; ++piece) {
            const Tracer::Point next = at({std::lerp(a.lon, b.lon, 1.0 * piece / pieces),
                                           std::lerp(a.lat, b.lat, 1.0 * piece / pieces)});
            tracer.add(std::exchange(last, next), next);
        }
    }
    return tracer.lines;
}

std::vector<QPolygonF> MapFrame::outline() const {
    // The outermost nodes lie just off the square, and the next just within it, which keeps its corners
    // sharp.
    constexpr int side = 163;
    const auto unitAt = [](QPoint node) {
        const auto along = [](int k) {
            return k == 0          ? -1e-6
                   : k == side - 1 ? 1 + 1e-6
                                   : std::lerp(1e-6, 1 - 1e-6, (k - 1.0) / (side - 3));
        };
        return QPointF(along(node.x()), along(node.y()));
    };
    std::vector<float> isOn(size_t{side} * side);
    parallelEach(side, [&](int j) {
        for (int i = 0; i < side; ++i) isOn[j * side + i] = placeAt(unitAt({i, j})) ? 1 : 0;
    });
    return isolines(isOn, {side, side}, 0.5, [&](QPoint a, QPoint b) {
        const bool isFirstOn = isOn[a.y() * side + a.x()] > 0;
        QPointF on = unitAt(isFirstOn ? a : b), off = unitAt(isFirstOn ? b : a);
        while ((on - off).manhattanLength() > 2e-5) (placeAt((on + off) / 2) ? on : off) = (on + off) / 2;
        return on;
    });
}

}  // namespace fluxscope
