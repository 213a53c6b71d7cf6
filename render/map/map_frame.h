// A projection, and the part of it that a map shows, laid on the unit square with north up and y down.
#pragma once

#include <QPolygonF>

#include "data/gdal/projection.h"
#include "data/grid/grid.h"
#include "render/scene/page.h"

namespace fluxscope {

std::vector<std::string> projectionPresets();

// Safe to use from many threads at once.
class MapFrame {
public:
    // Throws if the projection is not understood, or shows nothing of the extent.
    MapFrame(const MapLook& look, const Grid& grid);

    const std::string& projection() const { return text_; }
    // In the projection's own units; its top is the least y.
    QRectF bounds() const { return bounds_; }
    double aspect() const { return bounds_.height() / bounds_.width(); }
    // Around all that it shows, with a little to spare.
    const GeoBox& reach() const { return reach_; }

    // Nothing off the map.
    std::optional<LonLat> placeAt(QPointF unit) const;
    std::optional<QPointF> unitOf(LonLat place) const;

    // What shows of a path. It breaks at the edges and seams of the map.
    std::vector<QPolygonF> traced(const Path& path) const;

    // The edge of the map, as closed lines.
    std::vector<QPolygonF> outline() const;

private:
    void fitTo(std::span<const LonLat> places, LonLat centre);
    void findReach();

    std::string text_;
    std::unique_ptr<Projection> projection_;
    Range latitudes_ = {-90, 90};
    QRectF bounds_;
    GeoBox reach_;
};

}  // namespace fluxscope
