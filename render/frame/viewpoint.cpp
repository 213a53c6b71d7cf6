#include "render/frame/viewpoint.h"

#include <QPolygonF>
#include <algorithm>

namespace fluxscope {
namespace {

// The tangent of half the vertical field of view, 24°. The slicing needs every ray within 45° of the view.
constexpr float halfHeight = 0.2126F;
constexpr float widestHalfDiagonal = 0.7F;

// Room for the date above a picture, and for labels and colour bars below it.
constexpr float topMargin = 40;
constexpr float bottomMargin = 92;
constexpr float sideMargin = 56;

float sine(double degrees) { return static_cast<float>(std::sin(degrees * radiansPerDegree)); }
float cosine(double degrees) { return static_cast<float>(std::cos(degrees * radiansPerDegree)); }

}  // namespace

Viewpoint::Viewpoint(const Setting& setting, const Camera& camera, QSizeF size)
    : setting_(setting), size_(size), target_(camera.target.value_or(middle())), zoom_(camera.zoom) {
    const bool isMap = setting.view == ViewKind::Map;
    const LonLat place = target_;
    const Vec3 target = setting.world(
        setting.chart.unitOf(place),
        setting.view == ViewKind::Box && (setting.hasLevels() || setting.timeAsHeight) ? 0.5 : 0);

    if (setting.space.globe) {
        up_ = normalised(target);
        east_ = {-sine(place.lon), cosine(place.lon), 0};
        north_ = cross(up_, east_);
    }
    const double azimuth = isMap ? 0 : camera.azimuth;
    view_.forward = toward(azimuth, isMap ? -90 : -camera.elevation);
    view_.right = toward(azimuth + 90, 0);
    view_.up = cross(view_.right, view_.forward);
    view_.width = qRound(size.width());
    view_.height = qRound(size.height());
    view_.perspective = !isMap;
    view_.pixelSize = 2 * std::min<float>(halfHeight / size.height(),
                                          widestHalfDiagonal / std::hypot(size.width(), size.height()));

    distance_ = fittingDistance(camera) / static_cast<float>(std::clamp(camera.zoom, 0.05, 500.0));
    if (isMap) {
        view_.pixelSize *= distance_;
        distance_ = 3;
    }
    const float lowered = std::min<float>((bottomMargin - topMargin) / 2, size.height() / 20) * pixelSize() +
                          nearCornerDrop(camera) / static_cast<float>(std::max(camera.zoom, 1.0));
    view_.position = target - view_.forward * distance_ - view_.up * lowered;
    nearDepth_ = std::max(distance_ - 2.5F, distance_ / 20);
    farDepth_ = distance_ + 2.5F;
}

LonLat Viewpoint::middle() const {
    const LonLat place = setting_.chart.placeAt({0.5, 0.5});
    // A whole globe is seen from a little north, over the Pacific.
    return setting_.space.globe && setting_.chart.wraps() && std::abs(place.lat) < 30 ? LonLat{-150, 15}
                                                                                      : place;
}

float Viewpoint::fittingDistance(const Camera& camera) const {
    // The tangents of the half angles that the scene may fill.
    const float across =
        view_.pixelSize * std::max<float>(size_.width() - 2 * sideMargin, size_.width() * 0.7) / 2;
    const float up = view_.pixelSize *
                     std::max<float>(size_.height() - topMargin - bottomMargin, size_.height() * 0.7) / 2;
    const Vec3 box = setting_.space.size;
    if (setting_.view == ViewKind::Map) return std::max(box.x / 2 / across, box.y / 2 / up);
    if (setting_.space.globe) {
        const float reach = static_cast<float>(std::max(setting_.chart.widthM(), setting_.chart.heightM()) /
                                               earthRadiusM / 2);
        return std::min(1.05F / std::sin(std::atan(std::min(across, up))) - 1,
                        1.2F * reach / std::min(across, up));
    }
    // As seen from the default azimuth, so that the box does not swell and shrink as it turns.
    const double turn = Scene().boxCamera.azimuth;
    const Vec3 forward = toward(turn, -camera.elevation);
    const Vec3 right = toward(turn + 90, 0);
    float distance = 0;
    for (int corner = 0; corner < 8; ++corner) {
        const Vec3 at = Bounds{box * -0.5F, box * 0.5F}.corner(corner);
        const float height = dot(at, cross(right, forward)) + nearCornerDrop(camera);
        distance = std::max(
            distance, std::max(std::abs(dot(at, right)) / across, std::abs(height) / up) - dot(at, forward));
    }
    return distance;
}

float Viewpoint::nearCornerDrop(const Camera& camera) const {
    return setting_.view == ViewKind::Box
               ? 0.14F * setting_.space.size.y * sine(camera.elevation) * cosine(camera.elevation)
               : 0;
}

Vec3 Viewpoint::toward(double azimuth, double elevation) const {
    return (east_ * sine(azimuth) + north_ * cosine(azimuth)) * cosine(elevation) + up_ * sine(elevation);
}

View Viewpoint::eye(QSize pixels) const {
    View eye = view_;
    eye.pixelSize *= static_cast<float>(size_.height() / pixels.height());
    eye.width = pixels.width();
    eye.height = pixels.height();
    return eye;
}

float Viewpoint::pixelSize() const {
    return view_.perspective ? view_.pixelSize * distance_ : view_.pixelSize;
}

Vec3 Viewpoint::direction(const Light& light) const { return toward(light.azimuth, light.elevation) * -1; }

QPointF Viewpoint::unitUnder(QPointF point, float down) const {
    const auto [origin, direction] =
        pixelRay(view_, static_cast<float>(point.x()), static_cast<float>(point.y()));
    const Vec3 size = setting_.space.size;
    if (!setting_.space.globe) {
        const float t = (-down * size.z - origin.z) / direction.z;
        const Vec3 hit = origin + direction * (direction.z < 0 ? std::clamp(t, 0.F, farDepth_) : farDepth_);
        return {hit.x / size.x + 0.5, hit.y / size.y + 0.5};
    }
    const Vec3 way = normalised(direction);
    const Vec3 closest = origin - way * dot(origin, way);
    const float radius = 1 - down * size.z;
    const Vec3 hit = closest - way * std::sqrt(std::max(radius * radius - dot(closest, closest), 0.F));
    // Of a longitude's many places, the one nearest to the target.
    const double east = wrapLongitude(std::atan2(hit.y, hit.x) / radiansPerDegree - target_.lon);
    const QPointF unit =
        setting_.chart.unitOf({target_.lon, std::atan2(hit.z, std::hypot(hit.x, hit.y)) / radiansPerDegree});
    return unit + QPointF(east / setting_.chart.sizeDegrees().x(), 0);
}

Sight Viewpoint::sight(double pixelRatio) const {
    constexpr int pieces = 16;
    const bool globe = setting_.space.globe;
    const bool isFlat = setting_.view == ViewKind::Map || !(setting_.hasLevels() || setting_.timeAsHeight);
    QPolygonF units;
    for (int j = 0; j <= pieces; ++j) {
        for (int i = 0; i <= pieces; ++i) {
            const QPointF point(size_.width() * i / pieces, size_.height() * j / pieces);
            units << unitUnder(point, 0) << unitUnder(point, isFlat ? 0 : 1);
        }
    }
    QRectF seen = units.boundingRect();
    seen += QMarginsF(seen.width(), seen.height(), seen.width(), seen.height()) / 32;
    for (const double pole : {-90, 90}) {
        const auto point = globe ? pointOf({0, pole}) : std::nullopt;
        if (point && QRectF({}, size_).contains(*point))
            seen |= QRectF(-1, setting_.chart.unitOf({0, pole}).y(), 3, 1e-9);
    }
    const bool isRound = globe && setting_.chart.wraps();
    const bool crossesSeam = isRound && (seen.left() < 0 || seen.right() > 1);
    // A grid that nearly closes round the globe may show both its ends.
    const bool showsBothEnds =
        globe && seen.width() * setting_.chart.sizeDegrees().x() > 360 - setting_.chart.sizeDegrees().x() &&
        (seen.left() < 0 || seen.right() > 1);
    const bool isUnclipped = setting_.clip.low.x == 0 && setting_.clip.high.x > 0.9999F;
    if (crossesSeam && isUnclipped && seen.width() < 1) {
        seen = seen.translated(seen.left() < 0 ? 1 : 0, 0) & QRectF(0, 0, 2, 1);
    } else {
        seen = (showsBothEnds ? QRectF(0, seen.y(), 1, seen.height()) : seen) & QRectF(0, 0, 1, 1);
    }
    const QPointF world(setting_.space.size.x * (globe ? std::max(cosine(target_.lat), 0.1F) : 1),
                        setting_.space.size.y);
    return {seen.isEmpty() ? QRectF(0, 0, 1, 1) : seen, world * pixelRatio / pixelSize(), zoom_};
}

std::optional<QPointF> Viewpoint::project(Vec3 world) const {
    const Vec3 pixel = pixelOf(view_, world);
    if (pixel.z < nearDepth_ || (setting_.space.globe && dot(world, view_.position - world) < 0)) return {};
    return QPointF(pixel.x + 0.5, view_.height - 0.5 - pixel.y);
}

std::optional<QPointF> Viewpoint::pointOf(LonLat place) const { return project(setting_.world(place)); }

std::optional<LonLat> Viewpoint::placeAt(QPointF point) const {
    const auto [origin, direction] = pixelRay(view_, static_cast<float>(point.x() - 0.5),
                                              static_cast<float>(view_.height - 0.5 - point.y()));
    if (setting_.space.globe) {
        const Vec3 way = normalised(direction);
        const Vec3 closest = origin - way * dot(origin, way);
        if (dot(closest, closest) > 1) return {};
        const Vec3 hit = closest - way * std::sqrt(1 - dot(closest, closest));
        return LonLat{std::atan2(hit.y, hit.x) / radiansPerDegree,
                      std::atan2(hit.z, std::hypot(hit.x, hit.y)) / radiansPerDegree};
    }
    const float t = -origin.z / direction.z;
    const Vec3 hit = origin + direction * t;
    const QPointF unit(hit.x / setting_.space.size.x + 0.5, hit.y / setting_.space.size.y + 0.5);
    if (!(t > 0) || !QRectF(0, 0, 1, 1).contains(unit)) return {};
    return setting_.chart.placeAt(unit);
}

Camera Viewpoint::turned(Camera camera, QPointF drag) const {
    if (setting_.view == ViewKind::Map) return panned(camera, drag);
    constexpr double degreesPerPixel = 0.3;
    camera.azimuth = std::remainder(camera.azimuth + drag.x() * degreesPerPixel, 360);
    camera.elevation =
        std::clamp(camera.elevation + drag.y() * degreesPerPixel, setting_.space.globe ? 12.0 : 2.0, 90.0);
    return camera;
}

Camera Viewpoint::panned(Camera camera, QPointF drag) const {
    const float foreshortening = std::max(std::abs(dot(view_.forward, up_)), 0.3F);
    const Vec3 moved = (cross(up_, view_.right) * static_cast<float>(drag.y() / foreshortening) -
                        view_.right * static_cast<float>(drag.x())) *
                       pixelSize();
    const LonLat from = camera.target.value_or(middle());
    if (setting_.space.globe) {
        camera.target = {
            wrapLongitude(from.lon + dot(moved, east_) / std::max(cosine(from.lat), 0.2F) / radiansPerDegree),
            std::clamp(from.lat + dot(moved, north_) / radiansPerDegree, -90.0, 90.0)};
        return camera;
    }
    const QPointF unit = setting_.chart.unitOf(from) +
                         QPointF(moved.x / setting_.space.size.x, moved.y / setting_.space.size.y);
    camera.target =
        setting_.chart.placeAt({std::clamp(unit.x(), 0.001, 0.999), std::clamp(unit.y(), 0.0, 1.0)});
    return camera;
}

}  // namespace fluxscope
