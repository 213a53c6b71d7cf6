// Land, coasts and the graticule on a chart.
#pragma once

#include <QImage>
#include <QPainterPath>
#include <QPolygonF>
#include <functional>
#include <optional>
#include <vector>

#include "render/chart/chart.h"

namespace fluxscope {

// Lines are in the chart's unit square, and end at its edges.
using Lines = std::vector<QPolygonF>;

struct GraticuleLine {
    bool isMeridian = false;
    double degrees = 0;
    Lines pieces;
};

struct MapArt {
    QImage texture;  // its first row is the chart's southern edge
    Lines coasts;
    std::vector<GraticuleLine> graticule;
};

// Rings of longitude and latitude, from the files that resources/extract.py describes.
Lines landRings(bool fine);
// They are cut along the dateline and closed at the south pole; neither is a coast.
bool isCutOfLand(QPointF from, QPointF to);

QSize textureSizeFor(const Chart& chart);
MapArt drawMapArt(const Chart& chart, QColor landColour, QColor seaColour);

Lines clippedTo(const QRectF& area, const Lines& lines);

Lines outlineOf(const Chart& chart, const Path& path);

// Adds the lines to a path, with breaks where `project` gives nothing.
void traceLines(QPainterPath& path, const Lines& lines,
                const std::function<std::optional<QPointF>(QPointF)>& project);

}  // namespace fluxscope
