#include "render/map/map_base.h"

#include "data/device/parallel.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

constexpr double labelScale = 0.9;

std::vector<GraticuleLine> graticuleOf(const MapFrame& frame) {
    const GeoBox& box = frame.reach();
    const bool goesRound = box.widthDegrees() == 360;
    const bool isPolar =
        goesRound && box.north - box.south < 100 && (frame.unitOf({0, 90}) || frame.unitOf({0, -90}));
    // Toward a pole beyond its edge, a map has many more meridians than across its middle.
    const auto left = frame.placeAt({0.3, 0.5}), right = frame.placeAt({0.7, 0.5});
    const double across =
        left && right ? 2.5 * std::abs(wrapLongitude(right->lon - left->lon)) : box.widthDegrees();
    const double lonSpacing = isPolar                                                            ? 30
                              : goesRound && frame.aspect() < 0.8 && box.north - box.south > 100 ? 60
                              : across > 240 ? 60
                                             : graticuleSpacing(across, 6);
    const double latSpacing = graticuleSpacing(box.north - box.south, 7);
    std::vector<GraticuleLine> lines;
    // Meridians stop short of a pole that is within the map, where they would make a blot.
    const double last = isPolar ? 90 - latSpacing : 90;
    for (int n = std::ceil(box.west / lonSpacing); n * lonSpacing < box.west + box.widthDegrees(); ++n)
        lines.push_back({true, n * lonSpacing,
                         frame.traced({{n * lonSpacing, std::max(box.south, -last)},
                                       {n * lonSpacing, std::min(box.north, last)}})});
    for (int n = std::ceil(box.south / latSpacing); n * latSpacing <= box.north; ++n) {
        if (std::abs(n * latSpacing) < 90)
            lines.push_back({false, n * latSpacing,
                             frame.traced({{box.west, n * latSpacing},
                                           {box.west + box.widthDegrees(), n * latSpacing}})});
    }
    std::erase_if(lines, [](const GraticuleLine& line) { return line.pieces.empty(); });
    return lines;
}

// The way out of the map at a point of its edge; nothing for a point within.
std::optional<QPointF> outwardAt(const MapFrame& frame, QPointF unit) {
    QPointF sum;
    for (int k = 0; k < 48; ++k) {
        const QPointF way = QLineF::fromPolar(1, 7.5 * k + 1).p2();
        if (!frame.placeAt(unit + QPointF(way.x(), way.y() / frame.aspect()) * 0.003)) sum += way;
    }
    const double length = QLineF({}, sum).length();
    return length > 5 ? std::optional(sum / length) : std::nullopt;
}

// Interpolates within a square of pixels where that is good to a fraction of one, and else divides it.
void visitSquare(const MapFrame& frame, QSize pixels, QPoint corner, int side,
                 const std::function<void(int, int, LonLat)>& visit) {
    const auto exact = [&](double x, double y) {
        // Inward by a hair, since a corner on the edge of the map may be off it.
        return frame.placeAt({std::clamp(x / pixels.width(), 1e-7, 1 - 1e-7),
                              std::clamp(y / pixels.height(), 1e-7, 1 - 1e-7)});
    };
    const QRect square = QRect(corner, QSize(side, side)) & QRect({}, pixels);
    if (square.isEmpty()) return;
    if (side == 1) {
        if (const auto place = exact(corner.x() + 0.5, corner.y() + 0.5))
            visit(corner.x(), corner.y(), *place);
        return;
    }
    constexpr std::array<QPointF, 7> probes = {QPointF(0, 0), {1, 0},   {0, 1},  {1, 1},
                                               {0.5, 0.5},    {0.5, 0}, {0, 0.5}};
    std::array<QPointF, 7> places;
    size_t found = 0;
    for (size_t k = 0; k < probes.size() && side > 2; ++k) {
        const auto place =
            exact(square.x() + probes[k].x() * square.width(), square.y() + probes[k].y() * square.height());
        if (place)
            places[found] = {found == 0 ? place->lon : wrapLongitude(place->lon, places[0].x() - 180),
                             place->lat},
            ++found;
    }
    if (found == 0 && side > 2 && side <= 16) return;
    const auto between = [&](QPointF at) {
        return (places[0] * (1 - at.x()) + places[1] * at.x()) * (1 - at.y()) +
               (places[2] * (1 - at.x()) + places[3] * at.x()) * at.y();
    };
    const auto length = [&](QPointF way) {
        return std::hypot(way.x() * std::cos(places[4].y() * radiansPerDegree), way.y());
    };
    bool isSmooth = found == probes.size();
    for (size_t k = 4; k < probes.size() && isSmooth; ++k)
        isSmooth = length(between(probes[k]) - places[k]) <
                   0.2 * std::min(length(places[1] - places[0]) / square.width(),
                                  length(places[2] - places[0]) / square.height());
    for (int k = 0; k < 4 && !isSmooth; ++k)
        visitSquare(frame, pixels, corner + QPoint(k % 2, k / 2) * (side / 2), side / 2, visit);
    for (int y = 0; y < square.height() && isSmooth; ++y) {
        for (int x = 0; x < square.width(); ++x) {
            const QPointF place = between({(x + 0.5) / square.width(), (y + 0.5) / square.height()});
            visit(square.x() + x, square.y() + y, {wrapLongitude(place.x()), place.y()});
        }
    }
}

}  // namespace

void forPlaces(const MapFrame& frame, QSize pixels, const std::function<void(int, int, LonLat)>& visit,
               const Progress& progress) {
    constexpr int side = 32;
    parallelEach((pixels.height() - 1) / side + 1, [&](int row) {
        progress.throwIfCancelled();
        for (int x = 0; x < pixels.width(); x += side)
            visitSquare(frame, pixels, {x, row * side}, side, visit);
    });
}

MapBase::MapBase(const MapLook& look, const Grid& grid) : frame(look, grid), outline(frame.outline()) {
    isRound_ =
        std::abs(frame.aspect() - 1) < 0.02 && !frame.placeAt({0.13, 0.13}) && frame.placeAt({0.16, 0.16});
    if (look.graticule) graticule = graticuleOf(frame);
    // At the scale of a harbour, the atlas's coast would cut across the data.
    const bool isHarbour =
        frame.reach().north - frame.reach().south < 0.3 && frame.reach().widthDegrees() < 0.5;
    if (look.land != MapLook::Land::None && !(isHarbour && look.land == MapLook::Land::Automatic)) addLand();
}

void MapBase::addLand() {
    const GeoBox& box = frame.reach();
    const QRectF reach(box.west, box.south, box.widthDegrees(), box.north - box.south);
    land_ = QImage(box.widthDegrees() > 180 ? QSize(4096, 2048) : QSize(2560, 2560), QImage::Format_Alpha8);
    land_.fill(0);
    QPainter painter(&land_);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.scale(land_.width() / reach.width(), land_.height() / reach.height());
    painter.translate(-reach.topLeft());
    QPainterPath land;
    std::vector<Path> shores;
    for (const QPolygonF& ring : landRings(reach.height() < 50)) {
        bool isNear = false;
        for (const QPolygonF& copy : {ring, ring.translated(360, 0)}) {
            if (copy.boundingRect().intersects(reach)) land.addPolygon(copy), isNear = true;
        }
        for (qsizetype n = 0; n < ring.size() && isNear; ++n) {
            if (n == 0 || isCutOfLand(ring[n - 1], ring[n])) shores.emplace_back();
            shores.back().push_back({ring[n].x(), ring[n].y()});
        }
    }
    painter.fillPath(land, Qt::black);
    std::vector<Lines> traced(shores.size());
    parallelEach(shores.size(), [&](int n) { traced[n] = frame.traced(shores[n]); });
    for (const Lines& lines : traced) {
        // An islet that is smaller than its own line would be a blot.
        std::ranges::copy_if(lines, std::back_inserter(coasts), [](const QPolygonF& line) {
            return line.boundingRect().width() + line.boundingRect().height() > 0.0025;
        });
    }
}

float MapBase::landAt(LonLat place) const {
    if (land_.isNull()) return 0;
    const GeoBox& box = frame.reach();
    const int x = (wrapLongitude(place.lon, box.west) - box.west) / box.widthDegrees() * land_.width();
    const int y = (place.lat - box.south) / (box.north - box.south) * land_.height();
    return land_.constScanLine(std::clamp(y, 0, land_.height() - 1))[std::clamp(x, 0, land_.width() - 1)] /
           255.F;
}

QMarginsF MapBase::margins() const {
    if (graticule.empty()) return {0.1, 0.1, 0.1, 0.1};
    qsizetype letters = 0;
    for (const GraticuleLine& line : graticule)
        letters = std::max(letters,
                           line.isMeridian && !isRound_
                               ? 0
                               : (line.isMeridian ? longitudeLabel : latitudeLabel)(line.degrees, -1).size());
    const double side = 0.52 * labelScale * letters + 0.7;
    return isRound_ ? QMarginsF(side, 1.5, side, 1.5) : QMarginsF(side, 0.1, 0.3, 1.5);
}

void MapBase::labelGraticule(const Canvas& canvas, const QRectF& area) const {
    const Lettering small = canvas.scaled(labelScale);
    const QRectF room = area + (margins() + QMarginsF(0.3, 0.3, 0.9, 0.3)) * canvas.em;
    std::vector<QRectF> taken;
    const auto place = [&](const GraticuleLine& line, QPointF at, QPointF outward) {
        const QString text = line.isMeridian ? longitudeLabel(line.degrees) : latitudeLabel(line.degrees);
        const QPointF centre = at + QPointF(outward.x() * (small.widthOf(text) / 2 + 0.45 * canvas.em),
                                            outward.y() * 0.95 * canvas.em);
        const QRectF box = small.boxOf(text, centre, Qt::AlignCenter);
        if (!room.contains(box) || std::ranges::any_of(taken, [&](const QRectF& other) {
                return other.intersects(box.adjusted(-0.4 * canvas.em, 0, 0.4 * canvas.em, 0));
            }))
            return false;
        taken.push_back(
            canvas.write(text, centre, Qt::AlignCenter,
                         {.scale = outward.isNull() ? 0.8 : labelScale, .halo = outward.isNull()}));
        return true;
    };
    // Where a world map's meridians crowd at its foot, every second or third has a label.
    const auto foot = frame.unitOf({0, frame.reach().south}), beside = frame.unitOf({1, frame.reach().south});
    const double each = foot && beside && !isRound_ && frame.reach().widthDegrees() == 360
                            ? 60 * std::abs(beside->x() - foot->x()) * area.width()
                            : INFINITY;
    const double needed = small.widthOf("120°W") + 0.4 * canvas.em;
    const auto isLabelled = [&](const GraticuleLine& line) {
        return !line.isMeridian || each > needed ||
               std::remainder(line.degrees, 2 * each > needed ? 120 : 180) == 0;
    };
    std::array<int, 2> placed{};  // parallels, meridians
    for (const GraticuleLine& line : graticule) {
        for (const QPolygonF& piece : line.pieces) {
            for (const QPointF end : {piece.front(), piece.back()}) {
                const auto outward = outwardAt(frame, end);
                // One that runs along the edge does not cross it, and those that meet at a pole cannot be
                // told apart.
                const auto pole = frame.unitOf({line.degrees + 20, -90});
                if (!outward || outwardAt(frame, piece[piece.size() / 2]) ||
                    (line.isMeridian && pole && QLineF(*pole, end).length() < 0.01))
                    continue;
                const bool isItsSide =
                    isRound_ ? line.isMeridian == (frame.reach().north - frame.reach().south < 100) &&
                                   (line.isMeridian || outward->x() < 0)
                    : line.isMeridian ? outward->y() > 0.75
                                      : outward->x() < -0.3;
                const QPointF way = isRound_          ? *outward
                                    : line.isMeridian ? QPointF(0, 1)
                                                      : QPointF(-1 - 0.6 * std::abs(outward->y()), 0);
                if (isItsSide && isLabelled(line) && place(line, pointIn(area, end), way))
                    ++placed[line.isMeridian ? 1 : 0];
            }
        }
    }
    // Those of a kind that does not reach its side are labelled within the map, each nearest to one line.
    for (const GraticuleLine& line : graticule) {
        if (placed[line.isMeridian ? 1 : 0] > 1) continue;
        const auto offLine = [&](QPointF unit) {
            return line.isMeridian
                       ? std::abs(unit.y() - 0.53)
                       : std::abs(unit.x() - 0.5 - 0.27 * (unit.y() - 0.5)) + 0.1 * (1 - unit.y());
        };
        QPolygonF all;
        for (const QPolygonF& piece : line.pieces) all << piece;
        const QPointF best = std::ranges::min(all, {}, offLine);
        if (offLine(best) < 0.11 && QRectF(0.05, 0.04, 0.9, 0.92).contains(best) && !outwardAt(frame, best))
            place(line, pointIn(area, best), {});
    }
}

}  // namespace fluxscope
