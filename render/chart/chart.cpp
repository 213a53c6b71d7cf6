#include "render/chart/chart.h"

#include <QPolygonF>
#include <algorithm>
#include <complex>
#include <format>

namespace fluxscope {

Chart::Chart(const GeoBox& box)
    : origin_(box.west, box.south), size_(box.widthDegrees(), box.north - box.south) {}

Chart Chart::around(const Grid& grid) {
    const GridPoint middle = {(grid.nx() - 1) / 2.0, (grid.ny() - 1) / 2.0};
    const bool hasOwnAxes = grid.kind() == Grid::Kind::Curvilinear || grid.kind() == Grid::Kind::Projected;
    if (!hasOwnAxes || std::isnan(grid.position({middle.i + 0.25, middle.j}).lon))
        return Chart(grid.extent());
    Chart chart;
    chart.stereographic_ = true;
    chart.centre_ = grid.position(middle);
    const QPointF along = chart.project(grid.position({middle.i + 0.25, middle.j}));
    chart.turn_ =
        std::remainder(std::atan2(along.y(), along.x()), std::numbers::pi / 2);  // north stays nearly up

    constexpr int pieces = 128;
    QPolygonF points;
    for (int j = 0; j <= pieces; ++j) {
        for (int i = 0; i <= pieces; ++i) {
            points << chart.project(
                grid.position({1.0 * grid.nx() * i / pieces - 0.5, 1.0 * grid.ny() * j / pieces - 0.5}));
        }
    }
    points.removeIf([](QPointF point) { return std::isnan(point.x()); });
    const QRectF bounds = points.boundingRect();
    constexpr double widestDegrees = 200;
    if (!(std::max(bounds.width(), bounds.height()) < widestDegrees)) return Chart(grid.extent());
    chart.origin_ = bounds.topLeft();
    chart.size_ = {bounds.width(), bounds.height()};
    return chart;
}

// The oblique stereographic projection on the sphere (Snyder 1987, 21-2 to 21-4), in degrees at its centre.
QPointF Chart::project(LonLat place) const {
    const double lat = place.lat * radiansPerDegree;
    const double lat0 = centre_.lat * radiansPerDegree;
    const double lon = (place.lon - centre_.lon) * radiansPerDegree;
    const double scale =
        2 /
        std::max(1 + std::sin(lat0) * std::sin(lat) + std::cos(lat0) * std::cos(lat) * std::cos(lon), 1e-6);
    const std::complex<double> plane(
        std::cos(lat) * std::sin(lon),
        std::cos(lat0) * std::sin(lat) - std::sin(lat0) * std::cos(lat) * std::cos(lon));
    const std::complex<double> turned = plane * std::polar(scale / radiansPerDegree, -turn_);
    return {turned.real(), turned.imag()};
}

LonLat Chart::placeAt(QPointF unit) const {
    const QPointF at = origin_ + QPointF(unit.x() * size_.x(), unit.y() * size_.y());
    if (!stereographic_) return {wrapLongitude(at.x()), at.y()};
    const std::complex<double> plane = std::complex(at.x(), at.y()) * std::polar(radiansPerDegree, turn_);
    const double shrink = 1 / (1 + std::norm(plane) / 4);
    const double east = plane.real() * shrink;
    const double north = plane.imag() * shrink;
    const double out = 2 * shrink - 1;
    const double lat0 = centre_.lat * radiansPerDegree;
    return {
        wrapLongitude(centre_.lon +
                      std::atan2(east, out * std::cos(lat0) - north * std::sin(lat0)) / radiansPerDegree),
        std::asin(std::clamp(out * std::sin(lat0) + north * std::cos(lat0), -1.0, 1.0)) / radiansPerDegree};
}

QPointF Chart::unitOf(LonLat place) const {
    const QPointF at = stereographic_
                           ? project(place)
                           : QPointF(wrapLongitude(place.lon, origin_.x() + size_.x() / 2 - 180), place.lat);
    return {(at.x() - origin_.x()) / size_.x(), (at.y() - origin_.y()) / size_.y()};
}

double Chart::widthM() const {
    // A chart all the way round keeps the familiar 2:1 of the plate carrée.
    const double narrowing =
        stereographic_ || wraps() ? 1 : std::cos(placeAt({0.5, 0.5}).lat * radiansPerDegree);
    return size_.x() * narrowing * radiansPerDegree * earthRadiusM;
}

double Chart::heightM() const { return size_.y() * radiansPerDegree * earthRadiusM; }

double Chart::areaScale(QPointF unit) const {
    const QPointF at = (origin_ + QPointF(unit.x() * size_.x(), unit.y() * size_.y())) * radiansPerDegree;
    return stereographic_ ? std::pow(1 + QPointF::dotProduct(at, at) / 4, -2) : std::cos(at.y());
}

std::string Chart::key() const {
    return std::format("{} {} {} {} {} {} {} {}", stereographic_, centre_.lon, centre_.lat, turn_,
                       origin_.x(), origin_.y(), size_.x(), size_.y());
}

}  // namespace fluxscope
