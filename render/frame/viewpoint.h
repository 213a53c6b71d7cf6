// Turns a scene's camera and light into vectors, and points of the picture back into places.
#pragma once

#include <QSizeF>

#include "render/chart/lattice.h"
#include "render/chart/setting.h"
#include "render/frame/frame.h"

namespace fluxscope {

class Viewpoint : public Picker {
public:
    // `size` is the picture's, in device-independent pixels.
    Viewpoint(const Setting& setting, const Camera& camera, QSizeF size);

    // For a picture of the same shape with that many pixels.
    View eye(QSize pixels) const;
    float nearDepth() const { return nearDepth_; }
    float farDepth() const { return farDepth_; }
    // Of a device-independent pixel in the world, at the target.
    float pixelSize() const;
    // The way it travels.
    Vec3 direction(const Light& light) const;

    // For a picture with that many device pixels to each of its own.
    Sight sight(double pixelRatio) const;

    // Nothing behind the camera or the globe.
    std::optional<QPointF> project(Vec3 world) const;

    std::optional<LonLat> placeAt(QPointF point) const override;
    std::optional<QPointF> pointOf(LonLat place) const override;
    Camera turned(Camera camera, QPointF drag) const override;
    Camera panned(Camera camera, QPointF drag) const override;

private:
    // The way toward something at that bearing and height above the target's horizon.
    Vec3 toward(double azimuth, double elevation) const;
    LonLat middle() const;
    // Where the ray through a point of the picture is at that share of the depth, on the chart; or where it
    // comes closest.
    QPointF unitUnder(QPointF point, float down) const;
    float fittingDistance(const Camera& camera) const;
    // Perspective makes the near half of a box the larger, so the view is lowered by this much to centre it.
    float nearCornerDrop(const Camera& camera) const;

    Setting setting_;
    QSizeF size_;
    Vec3 east_ = {1, 0, 0};  // at the target
    Vec3 north_ = {0, 1, 0};
    Vec3 up_ = {0, 0, 1};
    View view_;  // in device-independent pixels
    LonLat target_;
    double zoom_;
    float distance_ = 1;
    float nearDepth_ = 0;
    float farDepth_ = 1;
};

}  // namespace fluxscope
