// All of a map that is not data: its frame, edge, land, coasts and graticule. Many maps may share one.
#pragma once

#include "render/chart/map_art.h"
#include "render/figure/canvas.h"
#include "render/map/map_frame.h"

namespace fluxscope {

struct MapBase {
    MapBase(const MapLook& look, const Grid& grid);

    // From 0 at sea to 1 on land.
    float landAt(LonLat place) const;

    // Its labels need this much room around it, in ems.
    QMarginsF margins() const;
    void labelGraticule(const Canvas& canvas, const QRectF& area) const;

    MapFrame frame;
    // In the unit square.
    Lines outline;
    Lines coasts;
    std::vector<GraticuleLine> graticule;

private:
    void addLand();
    bool isRound_ = false;
    QImage land_;  // over the frame's reach, from its south-west; null for none
};

// Calls visit(x, y, place) for each pixel that is on the map, from any thread.
void forPlaces(const MapFrame& frame, QSize pixels, const std::function<void(int, int, LonLat)>& visit,
               const Progress& progress);

}  // namespace fluxscope
