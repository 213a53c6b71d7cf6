#include "render/chart/map_art.h"

#include <QDataStream>
#include <QPainter>

#include <QResource>
#include <algorithm>

#include "render/scene/labels.h"

namespace fluxscope {
namespace {

const QRectF unitSquare(0, 0, 1, 1);

// The line on the chart: once for each turn of the Earth at which it may show.
Lines charted(const Chart& chart, const QPolygonF& lonLats) {
    QPolygonF line;
    for (const QPointF point : lonLats) line << chart.unitOf({point.x(), point.y()});
    Lines copies = {line};
    if (chart.isLonLat()) {
        const double perDegree = 1 / chart.sizeDegrees().x();
        for (qsizetype n = 1; n < line.size(); ++n)
            line[n].setX(line[0].x() + (lonLats[n].x() - lonLats[0].x()) * perDegree);
        copies = {line.translated(-360 * perDegree, 0), line, line.translated(360 * perDegree, 0)};
    }
    std::erase_if(copies, [](const QPolygonF& copy) {
        return !copy.boundingRect().adjusted(0, 0, 1e-9, 1e-9).intersects(unitSquare);
    });
    return copies;
}

// Appends the part of the segment that lies in the area (Liang and Barsky).
void appendClipped(Lines& lines, QPointF from, QPointF to, const QRectF& area = unitSquare) {
    const QPointF way = to - from;
    double enter = 0;
    double leave = 1;
    for (const auto& [start, change] :
         {std::pair((from.x() - area.x()) / area.width(), way.x() / area.width()),
          std::pair((from.y() - area.y()) / area.height(), way.y() / area.height())}) {
        if (change == 0 && (start < 0 || start > 1)) return;
        if (change == 0) continue;
        enter = std::max(enter, std::min(-start / change, (1 - start) / change));
        leave = std::min(leave, std::max(-start / change, (1 - start) / change));
    }
    if (enter >= leave) return;
    if (lines.empty() || lines.back().back() != from) lines.push_back({from + way * enter});
    lines.back() << (leave == 1 ? to : from + way * leave);
}

// Straight in longitude and latitude between the corners.
Lines traced(const Chart& chart, const QPolygonF& corners) {
    QPolygonF path = {corners.front()};
    for (qsizetype n = 1; n < corners.size(); ++n) {
        const int pieces =
            std::clamp<double>(std::ceil(4 * (corners[n] - corners[n - 1]).manhattanLength()), 1, 180);
        for (int piece = 1; piece <= pieces; ++piece)
            path << corners[n - 1] + (corners[n] - corners[n - 1]) * piece / pieces;
    }
    Lines lines;
    for (const QPolygonF& copy : charted(chart, path)) {
        for (qsizetype n = 1; n < copy.size(); ++n) {
            // A projection flings points near its antipode to opposite sides.
            if (chart.isLonLat() || (copy[n] - copy[n - 1]).manhattanLength() < 1e3)
                appendClipped(lines, copy[n - 1], copy[n]);
        }
    }
    return lines;
}

std::vector<GraticuleLine> graticuleOf(const Chart& chart) {
    const LonLat middle = chart.placeAt({0.5, 0.5});
    const QPointF size = chart.sizeDegrees();
    const double reach = chart.isLonLat() ? size.y() / 2 : std::hypot(size.x(), size.y()) / 2;
    const double south = std::max(middle.lat - reach, -90.0);
    const double north = std::min(middle.lat + reach, 90.0);
    const double lonReach =
        chart.isLonLat() ? size.x() / 2
                         : std::min(reach / std::cos(std::max(north, -south) * radiansPerDegree), 180.0);
    const double lonSpacing =
        graticuleSpacing(chart.isLonLat() ? size.x() : size.x() / std::cos(middle.lat * radiansPerDegree), 8);
    const double latSpacing = graticuleSpacing(size.y(), 8);

    std::vector<GraticuleLine> lines;
    for (int n = std::ceil((middle.lon - lonReach) / lonSpacing); n * lonSpacing < middle.lon + lonReach;
         ++n) {
        lines.push_back(
            {true, n * lonSpacing, traced(chart, {{n * lonSpacing, south}, {n * lonSpacing, north}})});
    }
    for (int n = std::ceil(south / latSpacing); n * latSpacing <= north; ++n) {
        const double lat = n * latSpacing;
        if (std::abs(lat) < 90)
            lines.push_back(
                {false, lat, traced(chart, {{middle.lon - lonReach, lat}, {middle.lon + lonReach, lat}})});
    }
    return lines;
}

}  // namespace

Lines landRings(bool fine) {
    QDataStream words(
        QResource(fine ? ":/coast/land_fine.bin" : ":/coast/land_coarse.bin").uncompressedData());
    words.setByteOrder(QDataStream::LittleEndian);
    Lines rings;
    while (!words.atEnd()) {
        quint16 count = 0;
        words >> count;
        QPolygonF& ring = rings.emplace_back();
        for (qint16 lon = 0, lat = 0; ring.size() < count;) {
            words >> lon >> lat;
            ring << QPointF(lon, lat) * (180.0 / 32767);
        }
    }
    return rings;
}

bool isCutOfLand(QPointF from, QPointF to) {
    return (std::abs(from.x()) > 179.99 && std::abs(to.x()) > 179.99) || (from.y() < -89.9 && to.y() < -89.9);
}

QSize textureSizeFor(const Chart& chart) {
    const int side = chart.sizeDegrees().x() > 180 ? 4096 : 2048;
    return QSizeF(chart.widthM(), chart.heightM())
        .scaled(side, side, Qt::KeepAspectRatio)
        .toSize()
        .expandedTo({1, 1});
}

MapArt drawMapArt(const Chart& chart, QColor landColour, QColor seaColour) {
    MapArt art = {QImage(textureSizeFor(chart), QImage::Format_RGB32), {}, graticuleOf(chart)};
    const LonLat middle = chart.placeAt({0.5, 0.5});
    const QPointF antipode(wrapLongitude(middle.lon + 180), -middle.lat);
    QPainterPath land;
    for (const QPolygonF& ring : landRings(std::max(chart.sizeDegrees().x(), chart.sizeDegrees().y()) < 70)) {
        // A projection turns a ring around its antipode inside out.
        const bool insideOut = !chart.isLonLat() && ring.containsPoint(antipode, Qt::OddEvenFill);
        for (const QPolygonF& copy : charted(chart, ring)) {
            land.addPolygon(copy);
            if (insideOut) land.addRect(unitSquare);
            for (qsizetype n = 1; n < ring.size(); ++n) {
                if (!isCutOfLand(ring[n - 1], ring[n])) appendClipped(art.coasts, copy[n - 1], copy[n]);
            }
        }
    }
    // At the scale of a harbour, the atlas's coast would cut across the data.
    if (std::max(chart.widthM(), chart.heightM()) < 3e4) art.coasts.clear();
    art.texture.fill(seaColour);
    QPainter painter(&art.texture);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.scale(art.texture.width(), art.texture.height());
    painter.fillPath(land, landColour);
    painter.end();
    art.texture.convertTo(QImage::Format_RGBX8888);
    return art;
}

void traceLines(QPainterPath& path, const Lines& lines,
                const std::function<std::optional<QPointF>(QPointF)>& project) {
    for (const QPolygonF& line : lines) {
        bool joined = false;
        for (const QPointF unit : line) {
            const std::optional<QPointF> point = project(unit);
            if (point) joined ? path.lineTo(*point) : path.moveTo(*point);
            joined = point.has_value();
        }
    }
}

Lines clippedTo(const QRectF& area, const Lines& lines) {
    Lines kept;
    for (const QPolygonF& line : lines) {
        for (qsizetype n = 1; n < line.size(); ++n) appendClipped(kept, line[n - 1], line[n], area);
    }
    return kept;
}

Lines outlineOf(const Chart& chart, const Path& path) {
    QPolygonF corners;
    for (const LonLat place : path) corners << QPointF(place.lon, place.lat);
    return corners.empty() ? Lines() : traced(chart, corners);
}

}  // namespace fluxscope
