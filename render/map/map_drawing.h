// A map of a field, with contour lines, arrows, dots and outlines over it. The field and the land are one
// image, and all else is lines.
#pragma once

#include "render/figure/drawing.h"
#include "render/map/map_base.h"
#include "render/map/map_values.h"

namespace fluxscope {

struct MapLayers {
    MapValues colours;
    std::optional<MapValues> contours;
    std::optional<MapValues> east;
    std::optional<MapValues> north;
    std::optional<MapValues> stipple;
    std::vector<Path> outlines;
};

// Those that the panel names, but for the outlines. A variable with a contour_interval has its own lines.
MapLayers mapLayersOf(const Panel& panel, const std::function<MapValues(const std::string& variable)>& read);

// Times that have contour lines are shown in hours or minutes.
FieldPtr asShown(const FieldPtr& map);

// For one of a result's maps, with dots where it is significant and arrows for a transport.
Panel panelOfMap(std::span<const FieldPtr> maps, const std::string& name);

class MapDrawing : public Drawing {
public:
    MapDrawing(const Panel& panel, std::shared_ptr<const MapBase> base, MapLayers layers);

    double heightFor(const Lettering& lettering, double width) const override;
    QMarginsF marginsOf(const Lettering& lettering, QSizeF size) const override;
    QRectF paint(const Canvas& canvas, const QRectF& area, const Scales& scales) const override;

    // With no edge and no labels, over all of the area.
    void paintInside(const Canvas& canvas, const QRectF& area, const Scales& scales) const;

    const MapBase& base() const { return *base_; }
    const MapLayers& layers() const { return layers_; }

private:
    bool hides(LonLat place) const { return landIsOver_ && base_->landAt(place) > 0.5F; }
    bool namesContours() const {
        return layers_.contours && layers_.contours->info().name != layers_.colours.info().name;
    }
    QImage image(const Canvas& canvas, QSize pixels, const Scales& scales) const;
    void paintDots(const Canvas& canvas, const QRectF& area, const Scales& scales) const;
    void paintArrows(const Canvas& canvas, const QRectF& area, const Scales& scales) const;
    QColor inkAt(LonLat place, const Canvas& canvas, const Scales& scales) const;

    std::shared_ptr<const MapBase> base_;
    MapLayers layers_;
    bool interpolates_;
    bool landIsOver_;
};

}  // namespace fluxscope
