#include "data/grid/shape.h"

#include <algorithm>
#include <span>

namespace fluxscope {
namespace {

using Point = std::array<double, 2>;
using Polygon = std::vector<Point>;

struct Rectangle {
    Point low;
    Point high;

    bool overlaps(const Rectangle& other) const {
        return low[0] < other.high[0] && high[0] > other.low[0] && low[1] < other.high[1] &&
               high[1] > other.low[1];
    }
    Rectangle shifted(double turn) const { return {{low[0] + turn, low[1]}, {high[0] + turn, high[1]}}; }
    Polygon corners() const { return {low, {high[0], low[1]}, high, {low[0], high[1]}}; }
};

constexpr std::array<double, 5> turns = {0, -360, 360, -720, 720};

Point flat(LonLat place) { return {place.lon, std::sin(place.lat * radiansPerDegree)}; }
Rectangle flat(const GeoBox& box) {
    return {flat(LonLat{box.west, box.south}), flat(LonLat{box.east, box.north})};
}

Rectangle around(std::span<const Point> points) {
    Rectangle box = {points[0], points[0]};
    for (const Point& point : points) {
        for (const int axis : {0, 1}) {
            box.low[axis] = std::min(box.low[axis], point[axis]);
            box.high[axis] = std::max(box.high[axis], point[axis]);
        }
    }
    return box;
}

// A slanting edge is a curve in this plane.
Polygon flat(const Path& ring) {
    constexpr double longestDegrees = 0.05;
    Polygon polygon;
    for (size_t k = 1; k < ring.size(); ++k) {
        const LonLat a = ring[k - 1], b = ring[k];
        const bool slants = a.lon != b.lon && a.lat != b.lat;
        const int pieces = slants ? std::ceil(std::hypot(b.lon - a.lon, b.lat - a.lat) / longestDegrees) : 1;
        for (int piece = 0; piece < pieces; ++piece)
            polygon.push_back(flat(LonLat{std::lerp(a.lon, b.lon, 1.0 * piece / pieces),
                                          std::lerp(a.lat, b.lat, 1.0 * piece / pieces)}));
    }
    return polygon;
}

// Positive if `point` is to the left of the way from a to b.
double leftness(const Point& a, const Point& b, const Point& point) {
    return (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0]);
}

// Positive if anticlockwise.
double signedArea(const Polygon& polygon) {
    double twice = 0;
    for (size_t k = 2; k < polygon.size(); ++k) twice += leftness(polygon[0], polygon[k - 1], polygon[k]);
    return twice / 2;
}

// The part to the left of the line from a to b (Sutherland and Hodgman). It has the right area even if it
// falls apart.
Polygon clipped(const Polygon& polygon, const Point& a, const Point& b) {
    Polygon result;
    for (size_t k = 0; k < polygon.size(); ++k) {
        const Point &from = polygon[k], &to = polygon[(k + 1) % polygon.size()];
        const double before = leftness(a, b, from);
        const double after = leftness(a, b, to);
        if (before >= 0) result.push_back(from);
        if ((before < 0) == (after < 0)) continue;
        const auto crossing = [&](int axis) {
            return a[axis] == b[axis] ? a[axis] : std::lerp(from[axis], to[axis], before / (before - after));
        };
        result.push_back({crossing(0), crossing(1)});
    }
    return result;
}

// `convex` runs anticlockwise.
Polygon clipped(Polygon polygon, const Polygon& convex) {
    for (size_t k = 0; k < convex.size(); ++k)
        polygon = clipped(polygon, convex[k], convex[(k + 1) % convex.size()]);
    return polygon;
}

// Rounding leaves slivers where an edge runs along the side of a cell.
double withoutSlivers(double share) { return share > 1 - 1e-9 ? 1 : share > 1e-9 ? share : 0; }

}  // namespace

struct Shape::Piece {
    Rectangle box;
    std::vector<Piece> halves;
    // If it is not halved: the rings within it, and the boxes around those of their edges that are the
    // shape's own.
    std::vector<Polygon> rings;
    std::vector<Rectangle> edges;

    Piece(const Rectangle& own, const std::vector<Polygon>& all, int halvingsLeft) : box(own) {
        for (const Polygon& ring : all) {
            Polygon inside = clipped(ring, box.corners());
            for (size_t k = 0; k < inside.size(); ++k) {
                const Rectangle edge = around(std::array{inside[k], inside[(k + 1) % inside.size()]});
                if (edge.overlaps(box)) edges.push_back(edge);
            }
            if (inside.size() > 2) rings.push_back(std::move(inside));
        }
        if (edges.empty()) {
            const bool isFull = areaOfRings() > signedArea(box.corners()) / 2;
            rings.assign(isFull ? 1 : 0, box.corners());
        }
        if (edges.size() <= 16 || halvingsLeft == 0) return;
        const int axis = halvingsLeft % 2;
        std::array<Rectangle, 2> parts = {box, box};
        parts[0].high[axis] = parts[1].low[axis] = (box.low[axis] + box.high[axis]) / 2;
        for (const Rectangle& part : parts) halves.emplace_back(part, rings, halvingsLeft - 1);
        // An edge along the cut between the halves is within neither.
        std::erase_if(edges, [&](const Rectangle& edge) {
            return edge.low[axis] != parts[1].low[axis] || edge.high[axis] != parts[1].low[axis];
        });
        edges.shrink_to_fit();
        rings = {};
    }

    double areaOfRings() const {
        double area = 0;
        for (const Polygon& ring : rings) area += signedArea(ring);
        return area;
    }

    bool cuts(const Rectangle& other) const {
        return box.overlaps(other) &&
               (std::ranges::any_of(edges, [&](const Rectangle& edge) { return edge.overlaps(other); }) ||
                std::ranges::any_of(halves, [&](const Piece& half) { return half.cuts(other); }));
    }

    double areaWithin(const Polygon& convex, const Rectangle& bounds) const {
        if (!box.overlaps(bounds)) return 0;
        double area = 0;
        for (const Piece& half : halves) area += half.areaWithin(convex, bounds);
        for (const Polygon& ring : rings) area += signedArea(clipped(ring, convex));
        return area;
    }

    // Of a polygon that may lie any number of turns away.
    double areaWithin(const Polygon& convex) const {
        const Rectangle bounds = around(convex);
        double area = 0;
        for (const double turn : turns) {
            if (!box.overlaps(bounds.shifted(turn))) continue;
            Polygon shifted = convex;
            for (Point& point : shifted) point[0] += turn;
            area += areaWithin(shifted, bounds.shifted(turn));
        }
        return area;
    }

    bool contains(const Point& point) const {
        if (!halves.empty())
            return halves[point[0] < halves[0].box.high[0] && point[1] < halves[0].box.high[1] ? 0 : 1]
                .contains(point);
        int winding = 0;
        for (const Polygon& ring : rings) {
            for (size_t k = 0; k < ring.size(); ++k) {
                const Point &a = ring[k], &b = ring[(k + 1) % ring.size()];
                if (a[1] <= point[1] && b[1] > point[1] && leftness(a, b, point) > 0) ++winding;
                if (a[1] > point[1] && b[1] <= point[1] && leftness(a, b, point) < 0) --winding;
            }
        }
        return winding > 0;
    }
};

Shape::Shape(const GeoBox& box)
    : Shape(box.west <= box.east ? std::vector<Path>{box.outline()}
                                 : std::vector{GeoBox{box.west, box.south, 180, box.north}.outline(),
                                               GeoBox{-180, box.south, box.east, box.north}.outline()}) {}

Shape::Shape(std::vector<Path> rings) : rings_(std::move(rings)) {
    std::vector<Polygon> flattened;
    flattened.reserve(rings_.size());
    for (const Path& ring : rings_) flattened.push_back(flat(ring));
    plane_ = std::make_shared<const Piece>(flat(GeoBox()), flattened, 44);
}

bool Shape::isEverywhere() const { return plane_->edges.empty() && !plane_->rings.empty(); }

bool Shape::contains(LonLat place) const {
    const Point point = flat(LonLat{wrapLongitude(place.lon), place.lat});
    return plane_->contains({std::clamp(point[0], -180.0, 180 - 1e-13), std::min(point[1], 1 - 1e-16)});
}

bool Shape::cuts(const GeoBox& box) const {
    if (isEverywhere()) return false;
    const Rectangle own = flat(box);
    return std::ranges::any_of(turns, [&](double turn) {
        const Rectangle shifted = own.shifted(turn);
        // The shape may end at the dateline, which is not among its edges.
        return (shifted.low[0] < 180 && shifted.high[0] > 180) || plane_->cuts(shifted);
    });
}

double Shape::shareOf(const GeoBox& cell) const {
    if (!cuts(cell)) return contains({(cell.west + cell.east) / 2, (cell.south + cell.north) / 2}) ? 1 : 0;
    const Polygon corners = flat(cell).corners();
    return withoutSlivers(plane_->areaWithin(corners) / signedArea(corners));
}

double Shape::shareOf(const sphere::Quad& cell, int halvingsLeft) const {
    const GeoBox bounds = sphere::boxAround(cell);
    if (std::isnan(bounds.west)) return 0;
    const double width = bounds.east - bounds.west;
    if (!cuts(bounds) || (halvingsLeft == 0 && width >= 360))
        return shareOf(bounds);  // or a speck around a pole

    double inside = 0;
    double whole = 0;
    // Over half a degree of longitude a great circle is straight in the plane, to 0.0003 degrees.
    if (width <= 0.5 || halvingsLeft == 0) {
        const std::array<double, 4> lon = sphere::longitudesOf(cell);
        for (const size_t k : {1, 2}) {
            Polygon triangle = {{lon[0], cell[0].z}, {lon[k], cell[k].z}, {lon[k + 1], cell[k + 1].z}};
            const double area = signedArea(triangle);
            if (area < 0) std::ranges::reverse(triangle);
            whole += area;
            if (area != 0) inside += std::copysign(plane_->areaWithin(triangle), area);
        }
        return withoutSlivers(inside / whole);
    }
    const sphere::Vector centre = normalised(cell[0] + cell[1] + cell[2] + cell[3]);
    for (size_t k = 0; k < 4; ++k) {
        const sphere::Quad quarter{cell[k], normalised(cell[k] + cell[(k + 1) % 4]), centre,
                                   normalised(cell[k] + cell[(k + 3) % 4])};
        whole += sphere::area(quarter);
        inside += sphere::area(quarter) * shareOf(quarter, halvingsLeft - 1);
    }
    return withoutSlivers(inside / whole);
}

}  // namespace fluxscope
