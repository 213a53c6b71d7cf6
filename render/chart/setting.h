// Where a scene's data stand in the world: their chart, and how depth becomes height.
#pragma once

#include <QRectF>
#include <span>

#include "data/field/field.h"
#include "render/chart/chart.h"
#include "render/kernels/geometry.h"
#include "render/scene/scene.h"

namespace fluxscope {

struct Setting {
    ViewKind view = ViewKind::Box;
    Chart chart;
    Space space;
    Bounds clip;  // in the unit cube
    // The depths of the box's top and bottom: both 0 if nothing in the scene has levels.
    double topM = 0;
    double deepestM = 0;
    DepthScale depthScale = DepthScale::Linear;
    double exaggeration = 1;
    bool timeAsHeight = false;
    bool operator==(const Setting&) const = default;

    bool hasLevels() const { return deepestM > topM; }
    bool isAloft() const { return topM < 0; }
    double unitOfDepth(double metres) const;
    double depthOfUnit(double unit) const;

    // `lift` is a height in the world, which keeps sheets and lines that share a level apart.
    Vec3 world(QPointF unit, double down = 0, float lift = 0) const;
    Vec3 world(LonLat place, float lift = 0) const { return world(chart.unitOf(place), 0, lift); }

    // The level of the land: the sea surface, or the bottom where everything else is above it.
    double landLevel() const { return view == ViewKind::Map || timeAsHeight || isAloft() ? 1 : 0; }

    // With the space and the clip of a part of the chart, for a volume that fills only that.
    Setting within(const QRectF& extent) const;

    // The same view, with the whole Earth as its chart.
    Setting wholeEarth() const;
};

// `fields` are the layers' own, with null for a layer that has none; one at least is not null.
Setting settingOf(const Scene& scene, std::span<const FieldPtr> fields);

// The layer whose volume is drawn, or -1.
int drawnVolume(const Scene& scene, std::span<const FieldPtr> fields);

}  // namespace fluxscope
