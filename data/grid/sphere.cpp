#include "data/grid/sphere.h"

#include <algorithm>
#include <vector>

namespace fluxscope::sphere {
namespace {

// Signed, so that the two triangles of a concave quad add up. Van Oosterom and Strackee 1983.
double triangleArea(Vector a, Vector b, Vector c) {
    return 2 * std::atan2(dot(a, cross(b - a, c - a)), 1 + dot(a, b) + dot(b, c) + dot(c, a));
}

// Longitude and the sine of latitude: a plane in which areas are true and a box is a rectangle.
using Point = std::array<double, 2>;
using Polygon = std::vector<Point>;

std::array<Point, 4> flattened(const Quad& quad) {
    std::array<Point, 4> points{};
    for (size_t k = 0; k < 4; ++k) {
        const double lon = std::atan2(quad[k].y, quad[k].x) / radiansPerDegree;
        points[k] = {k == 0 ? lon : wrapLongitude(lon, points[0][0] - 180), quad[k].z};
    }
    return points;
}

double planeArea(const Polygon& polygon) {
    double twice = 0;
    for (size_t k = 2; k < polygon.size(); ++k) {
        const Point &o = polygon[0], &a = polygon[k - 1], &b = polygon[k];
        twice += (a[0] - o[0]) * (b[1] - o[1]) - (a[1] - o[1]) * (b[0] - o[0]);
    }
    return std::abs(twice) / 2;
}

// The part where side * (coordinate - limit) >= 0 (Sutherland and Hodgman).
Polygon clipped(const Polygon& polygon, int axis, double limit, double side) {
    Polygon result;
    for (size_t k = 0; k < polygon.size(); ++k) {
        const Point &a = polygon[k], &b = polygon[(k + 1) % polygon.size()];
        const double da = side * (a[axis] - limit);
        const double db = side * (b[axis] - limit);
        if (da >= 0) result.push_back(a);
        if ((da < 0) != (db < 0)) {
            const double t = da / (da - db);
            result.push_back({std::lerp(a[0], b[0], t), std::lerp(a[1], b[1], t)});
        }
    }
    return result;
}

double shareInPlane(const Quad& quad, const GeoBox& box) {
    const auto corners = flattened(quad);
    Polygon polygon(corners.begin(), corners.end());
    const double whole = planeArea(polygon);
    if (whole == 0) return 0;
    polygon = clipped(polygon, 1, std::sin(box.south * radiansPerDegree), 1);
    polygon = clipped(polygon, 1, std::sin(box.north * radiansPerDegree), -1);
    double inside = 0;
    for (const double turn : {-720, -360, 0, 360}) {
        const double west = wrapLongitude(box.west) + turn;
        inside += planeArea(clipped(clipped(polygon, 0, west, 1), 0, west + box.widthDegrees(), -1));
    }
    return std::min(inside / whole, 1.0);
}

double shareInside(const Quad& quad, const GeoBox& box, int halvingsLeft) {
    const GeoBox around = boxAround(quad);
    const double width = around.east - around.west;
    const double offset = wrapLongitude(around.west, box.west) - box.west;
    if (around.north <= box.south || around.south >= box.north) return 0;
    if (offset >= box.widthDegrees() && offset + width <= 360) return 0;
    const bool withinLongitudes = box.widthDegrees() >= 360 || offset + width <= box.widthDegrees();
    if (withinLongitudes && around.south >= box.south && around.north <= box.north) return 1;

    // Over half a degree of longitude a great circle is straight in the plane, to 0.0003 degrees.
    if (width <= 0.5 || (halvingsLeft == 0 && width < 360)) return shareInPlane(quad, box);
    if (halvingsLeft == 0) {  // a speck around the pole
        return (quad[0].z > 0 ? box.north >= 90 : box.south <= -90) ? box.widthDegrees() / 360 : 0;
    }
    const Vector centre = normalised(quad[0] + quad[1] + quad[2] + quad[3]);
    double inside = 0;
    double whole = 0;
    for (size_t k = 0; k < 4; ++k) {
        const Quad quarter{quad[k], normalised(quad[k] + quad[(k + 1) % 4]), centre,
                           normalised(quad[k] + quad[(k + 3) % 4])};
        whole += area(quarter);
        inside += area(quarter) * shareInside(quarter, box, halvingsLeft - 1);
    }
    return whole > 0 ? inside / whole : 0;
}

}  // namespace

double area(const Quad& quad) {
    return std::abs(triangleArea(quad[0], quad[1], quad[2]) + triangleArea(quad[0], quad[2], quad[3]));
}

GeoBox boxAround(const Quad& quad) {
    if (std::isnan((quad[0] + quad[1] + quad[2] + quad[3]).x)) return {NAN, NAN, NAN, NAN};
    const auto points = flattened(quad);
    const auto [west, east] = std::minmax({points[0][0], points[1][0], points[2][0], points[3][0]});
    const auto [low, high] = std::minmax({quad[0].z, quad[1].z, quad[2].z, quad[3].z});
    // Sides bulge towards the pole. A point of the quad is a mean of the corners, scaled up to unit length,
    // and no such mean is shorter than `shortest`.
    const Vector centre = normalised(quad[0] + quad[1] + quad[2] + quad[3]);
    double shortest = 1;
    for (const Vector& corner : quad) shortest = std::min(shortest, std::max(dot(corner, centre), 1e-9));
    const auto latitude = [](double z) { return std::asin(std::clamp(z, -1.0, 1.0)) / radiansPerDegree; };
    const double south = latitude(std::min(low, low / shortest));
    const double north = latitude(std::max(high, high / shortest));
    if (east - west < 180) return {west, south, east, north};
    return centre.z > 0 ? GeoBox{-180, south, 180, 90} : GeoBox{-180, -90, 180, north};
}

double shareInside(const Quad& quad, const GeoBox& box) { return shareInside(quad, box, 6); }

}  // namespace fluxscope::sphere
