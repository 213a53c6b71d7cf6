#include "render/map/map_drawing.h"

#include "data/core/error.h"
#include "data/core/text.h"
#include "data/field/derived.h"
#include "render/figure/contour_lines.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

// In ems: between arrows, which is also the length of the key's.
constexpr double arrowSpacing = 1.5;

Lines placedIn(const QRectF& area, Lines lines) {
    for (QPolygonF& line : lines) {
        for (QPointF& point : line) point = pointIn(area, point);
    }
    return lines;
}

QRgb mixed(QRgb under, QRgb over, float share) {
    const auto mix = [&](int (*channel)(QRgb)) {
        return qRound(std::lerp<float>(channel(under), channel(over), share));
    };
    return share == 0 ? under : share == 1 ? over : qRgba(mix(qRed), mix(qGreen), mix(qBlue), mix(qAlpha));
}

// Calls visit(point, unit, place) on a lattice whose every other row is shifted.
template <class Visit>
void forSpots(const MapFrame& frame, const QRectF& area, double spacing, const Visit& visit) {
    for (int row = 0; (row + 0.5) * spacing * 0.87 < area.height(); ++row) {
        for (int column = 0; (column + 0.75) * spacing < area.width(); ++column) {
            const QPointF unit((column + 0.25 + row % 2 * 0.5) * spacing / area.width(),
                               (row + 0.5) * spacing * 0.87 / area.height());
            if (const auto place = frame.placeAt(unit)) visit(pointIn(area, unit), unit, *place);
        }
    }
}

void paintArrow(const Canvas& canvas, QLineF shaft, const QColor& colour) {
    const double head = std::min(0.42 * canvas.em, 0.5 * shaft.length());
    const auto barb = [&](double turn) {
        return shaft.p2() + QLineF::fromPolar(head, shaft.angle() + turn).p2();
    };
    canvas.painter.setPen(canvas.pen(colour, 0.9));
    canvas.painter.drawLine(shaft.p1(), (barb(158) + barb(-158)) / 2);
    canvas.painter.setPen(Qt::NoPen);
    canvas.painter.setBrush(colour);
    canvas.painter.drawPolygon(QPolygonF({shaft.p2(), barb(158), barb(-158)}));
    canvas.painter.setBrush(Qt::NoBrush);
}

// A field of the sea has few values on land, and those only because its cells are coarse.
bool isOfTheSea(const MapValues& values, const MapBase& base) {
    int land = 0, covered = 0;
    forSamplePlaces(base.frame, [&](LonLat place) {
        const auto value = base.landAt(place) > 0.5F ? values.at(place, false) : std::nullopt;
        land += value ? 1 : 0;
        covered += value && !std::isnan(*value) ? 1 : 0;
    });
    return covered <= 0.3 * land;
}

}  // namespace

MapLayers mapLayersOf(const Panel& panel, const std::function<MapValues(const std::string&)>& read) {
    if (panel.east.empty() != panel.north.empty())
        throw Error("arrows need an eastward and a northward variable", "give both");
    const auto ifNamed = [&](const std::string& name) {
        return name.empty() ? std::nullopt : std::optional(read(name));
    };
    MapLayers layers = {read(panel.variable), ifNamed(panel.contours), ifNamed(panel.east),
                        ifNamed(panel.north), ifNamed(panel.stipple)};
    if (!layers.contours && layers.colours.info().attributes.contains("contour_interval"))
        layers.contours = read(panel.variable);
    if (layers.east && layers.east->info().units != layers.north->info().units)
        throw Error(panel.east + " and " + panel.north + " have different units",
                    "choose the two parts of one vector");
    return layers;
}

FieldPtr asShown(const FieldPtr& map) {
    FieldInfo info = map->info();
    const std::optional<double> interval = parseNumber(info.attribute("contour_interval"));
    if (!interval || info.units != "s") return map;
    const double unit = *interval >= 1800 ? 3600 : 60;
    info.attributes["contour_interval"] = numberText(*interval / unit);
    return rescaled(describedAs(map, info), 1 / unit, 0, unit == 60 ? "min" : "h");
}

Panel panelOfMap(std::span<const FieldPtr> maps, const std::string& name) {
    Panel panel = {.variable = name};
    for (const FieldPtr& other : maps) {
        const std::string& own = other->info().name;
        if (own == "significant" && isOneOf(name, {"slope", "slope_percent", "correlation"}))
            panel.stipple = own;
        if (name == "transport" && own.starts_with("transport_"))
            (own.ends_with("east") ? panel.east : panel.north) = own;
    }
    return panel;
}

MapDrawing::MapDrawing(const Panel& panel, std::shared_ptr<const MapBase> base, MapLayers layers)
    : base_(std::move(base)),
      layers_(std::move(layers)),
      interpolates_(panel.shading.smooth),
      landIsOver_(panel.map.land == MapLook::Land::Over) {
    const MapFrame& frame = base_->frame;
    meaning = layers_.colours.info();
    samples.colours = layers_.colours.sample(frame);
    landIsOver_ |= panel.map.land == MapLook::Land::Automatic && isOfTheSea(layers_.colours, *base_);
    if (layers_.contours) samples.contours = layers_.contours->sample(frame);
    if (!layers_.east) return;
    forSamplePlaces(frame, [&](LonLat place) {
        samples.arrows.push_back(std::hypot(layers_.east->at(place, false).value_or(NAN),
                                            layers_.north->at(place, false).value_or(NAN)));
    });
    samples.arrows = sampleWithEnds(samples.arrows);
}

QMarginsF MapDrawing::marginsOf(const Lettering& lettering, QSizeF /*size*/) const {
    return (base_->margins() + QMarginsF(0, 0, 0, layers_.east || namesContours() ? 1.3 : 0)) * lettering.em;
}

double MapDrawing::heightFor(const Lettering& lettering, double width) const {
    const QMarginsF margins = marginsOf(lettering, {});
    return (width - margins.left() - margins.right()) * std::min(base_->frame.aspect(), 1.3) + margins.top() +
           margins.bottom();
}

QImage MapDrawing::image(const Canvas& canvas, QSize pixels, const Scales& scales) const {
    QImage image = blankImage(pixels, QImage::Format_ARGB32_Premultiplied);
    auto* const colours = reinterpret_cast<QRgb*>(image.bits());
    const QRgb land = canvas.colours.land.rgb(), noData = canvas.colours.noData.rgb();
    const auto shade = [&](int x, int y, LonLat place) {
        const float landShare = base_->landAt(place);
        const auto value =
            !(landIsOver_ && landShare == 1) ? layers_.colours.at(place, interpolates_) : std::nullopt;
        const bool isKnown = value && !std::isnan(*value);
        const QRgb own = isKnown ? scales.colours->colourOf(*value) : value ? noData : 0;
        colours[static_cast<size_t>(y) * pixels.width() + x] =
            mixed(own, land, isKnown && !landIsOver_ ? 0 : landShare);
    };
    forPlaces(base_->frame, pixels, shade, canvas.progress);
    return image;
}

QColor MapDrawing::inkAt(LonLat place, const Canvas& canvas, const Scales& scales) const {
    const float value = layers_.colours.at(place, interpolates_).value_or(NAN);
    return std::isnan(value)                             ? canvas.colours.text
           : qGray(scales.colours->colourOf(value)) > 95 ? QColor(Qt::black)
                                                         : QColor(Qt::white);
}

void MapDrawing::paintDots(const Canvas& canvas, const QRectF& area, const Scales& scales) const {
    std::map<QRgb, QPolygonF> dots;
    forSpots(base_->frame, area, 0.45 * canvas.em, [&](QPointF point, QPointF, LonLat place) {
        if (layers_.stipple->at(place, false) > 0 && !hides(place))
            dots[inkAt(place, canvas, scales).rgb()] << point;
    });
    for (const auto& [ink, points] : dots) {
        canvas.painter.setPen(canvas.pen(ink, 1.6));
        canvas.painter.drawPoints(points);
    }
}

void MapDrawing::paintArrows(const Canvas& canvas, const QRectF& area, const Scales& scales) const {
    const MapFrame& frame = base_->frame;
    const double step = (frame.reach().north - frame.reach().south) / 2000;
    forSpots(frame, area, arrowSpacing * canvas.em, [&](QPointF point, QPointF unit, LonLat place) {
        const double east = layers_.east->at(place, true).value_or(NAN),
                     north = layers_.north->at(place, true).value_or(NAN);
        const double size = std::hypot(east, north);
        const double length = std::min(size / scales.arrowKey, 6.0) * arrowSpacing * canvas.em;
        if (!(length > 0.1 * canvas.em) || hides(place)) return;
        // It points where the water goes on this map, however that is turned and stretched.
        const auto ahead =
            frame.unitOf({place.lon + step * east / size / std::cos(place.lat * radiansPerDegree),
                          place.lat + step * north / size});
        if (!ahead || (*ahead - unit).manhattanLength() > 0.1) return;
        QLineF shaft(point, pointIn(area, *ahead));
        shaft.setLength(length);
        shaft.translate(point - shaft.center());
        if (area.contains(shaft.p1()) && area.contains(shaft.p2()))
            paintArrow(canvas, shaft, inkAt(place, canvas, scales));
    });
}

void MapDrawing::paintInside(const Canvas& canvas, const QRectF& area, const Scales& scales) const {
    canvas.painter.drawImage(area, image(canvas, canvas.pixelsOf(area), scales));
    for (const GraticuleLine& line : base_->graticule)
        canvas.stroke(placedIn(area, line.pieces), canvas.pen(QColor(110, 110, 110, 110), 0.55));
    canvas.stroke(placedIn(area, base_->coasts), canvas.pen(canvas.colours.coast, 0.65));
    if (layers_.stipple) paintDots(canvas, area, scales);
    if (layers_.contours) {
        const auto valueAt = [&](QPointF unit) {
            const auto place = base_->frame.placeAt(unit);
            return place && !hides(*place) ? layers_.contours->at(*place, true).value_or(NAN) : NAN;
        };
        paintContours(canvas, area, valueAt, scales.contourLevels);
    }
    if (layers_.east) paintArrows(canvas, area, scales);
    Lines outlines;
    for (const Path& path : layers_.outlines) {
        std::ranges::move(placedIn(area, base_->frame.traced(path)), std::back_inserter(outlines));
        const auto point = path.size() == 1 ? base_->frame.unitOf(path[0]) : std::nullopt;
        if (point)
            outlines.emplace_back(QRectF(pointIn(area, *point), QSizeF()) +
                                  QMarginsF(1, 1, 1, 1) * (0.2 * canvas.em));
    }
    // Many paths would blot each other out.
    const bool isDense = outlines.size() > 60;
    if (!isDense) canvas.stroke(outlines, canvas.pen(canvas.colours.background, 3.2));
    canvas.stroke(outlines, canvas.pen(canvas.colours.text, isDense ? 0.6 : 1.6));
}

QRectF MapDrawing::paint(const Canvas& canvas, const QRectF& area, const Scales& scales) const {
    const QRectF room = area - marginsOf(canvas, {});
    QRectF map({}, QSizeF(1, base_->frame.aspect()).scaled(room.size(), Qt::KeepAspectRatio));
    if (room.isEmpty()) return map;
    map.moveCenter(room.center());
    paintInside(canvas, map, scales);
    canvas.stroke(placedIn(map, base_->outline), canvas.pen(canvas.colours.text, 1.2));
    base_->labelGraticule(canvas, map);
    if (namesContours())
        canvas.write(canvas.scaled(0.9).fitted("Lines: " + titleOf(layers_.contours->info()),
                                               map.width() - (layers_.east ? 6 * canvas.em : 0)),
                     {map.left(), map.bottom() + marginsOf(canvas, {}).bottom()},
                     Qt::AlignLeft | Qt::AlignBottom, {.scale = 0.9});
    if (!layers_.east) return map;
    const QString key =
        (tickLabel(scales.arrowKey, scales.arrowKey) + " " + typesetUnits(layers_.east->info().units))
            .trimmed();
    const QRectF words = canvas.write(key, {map.right(), map.bottom() + marginsOf(canvas, {}).bottom()},
                                      Qt::AlignRight | Qt::AlignBottom, {.scale = 0.9});
    const QPointF tip(words.left() - 0.4 * canvas.em, words.center().y());
    paintArrow(canvas, {tip - QPointF(arrowSpacing * canvas.em, 0), tip}, canvas.colours.text);
    return map;
}

}  // namespace fluxscope
