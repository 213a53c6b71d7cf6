#include "render/frame/annotations.h"

#include <QPainter>
#include <QPainterPath>
#include <algorithm>

#include "render/figure/canvas.h"
#include "render/frame/platforms.h"
#include "render/scene/colour_map.h"
#include "render/scene/labels.h"
#include "render/scene/palette.h"

namespace fluxscope {
namespace {

constexpr double margin = 16;

class Annotator {
public:
    Annotator(const Annotations& annotations, QSizeF size, QPainter& painter, const QString& family)
        : in_(annotations),
          palette_(paletteFor(annotations.scene.dark)),
          size_(size),
          painter_(painter),
          canvas_{{13, family}, painter, 1, palette_} {
        painter_.setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
    }

    // Where the picture runs under the words, it fades toward the background.
    void drawBands() {
        QColor colour = palette_.background;
        for (const auto& [edge, inward] : {std::pair(0.0, 62.0), std::pair(size_.height(), -74.0)}) {
            QLinearGradient fade(0, edge, 0, edge + inward);
            for (const auto& [at, alpha] : {std::pair(0.0, 225), {0.8, 205}, {1, 0}}) {
                colour.setAlpha(alpha);
                fade.setColorAt(at, colour);
            }
            painter_.fillRect(QRectF(0, edge, size_.width(), inward).normalized(), fade);
        }
    }

    void drawHeading() {
        double y = margin;
        if (in_.timeline && in_.hasDate && !in_.setting.timeAsHeight) {
            y = write(dateLabel(in_.timeline->info(), in_.scene.time), {margin, y},
                      Qt::AlignLeft | Qt::AlignTop, 19, palette_.text)
                    .bottom();
        }
        write(QString::fromStdString(in_.scene.caption), {margin, y}, Qt::AlignLeft | Qt::AlignTop, 13,
              palette_.mutedText);
        QStringList remarks;
        if (in_.setting.view != ViewKind::Map && in_.setting.hasLevels()) {
            const double factor = in_.setting.exaggeration;
            const QString times =
                " × " + (factor < 10 ? numberLabel(factor, 2) : numberLabel(std::round(factor), 6));
            const bool isRoot = in_.setting.depthScale == DepthScale::SquareRoot;
            remarks << (in_.setting.isAloft() ? "Height" + times
                        : isRoot              ? "Square-root depth scale; full depth" + times
                                              : "Depth" + times);
        }
        if (!in_.remark.isEmpty()) remarks << in_.remark;
        y = margin;
        for (const QString& remark : remarks)
            y = write(remark, {size_.width() - margin, y}, Qt::AlignRight | Qt::AlignTop, 12,
                      palette_.mutedText)
                    .bottom();
    }

    void drawLegends() {
        constexpr double gap = 44;
        const double count = static_cast<double>(in_.legends.size());
        const double width = std::min(400.0, (size_.width() - 4 * margin - gap * (count - 1)) / count);
        double left = (size_.width() - count * width - gap * (count - 1)) / 2;
        for (const Legend& legend : in_.legends) {
            const QRectF bar(left, size_.height() - 38, width, 10);
            const QString level = (in_.setting.view == ViewKind::Map ? " at " : ", slice at ") + legend.level;
            const QString title = legend.title + (legend.level.isEmpty() ? "" : level);
            write(canvas_.fitted(title, width + gap - 8), {bar.center().x(), bar.top() - 5},
                  Qt::AlignHCenter | Qt::AlignBottom, 13, palette_.text);
            legend.colourMap.empty() ? drawFluxKey(bar) : drawColourBar(legend, bar);
            left += width + gap;
        }
    }

    void drawOutlines() {
        const Setting charted = in_.setting.space.globe ? in_.setting.wholeEarth() : in_.setting;
        QPainterPath path;
        for (const Path& outline : in_.scene.outlines) {
            const auto point =
                outline.size() == 1 ? in_.viewpoint.project(charted.world(outline[0])) : std::nullopt;
            if (point) path.addEllipse(*point, 3, 3);
            traceLines(path, outlineOf(charted.chart, outline),
                       [&](QPointF unit) { return in_.viewpoint.project(charted.world(unit)); });
        }
        // Wide strokes are slow, and would blot out many paths.
        const bool isDense = path.elementCount() > 5000;
        painter_.strokePath(isDense ? path.translated(1, 1) : path,
                            QPen(palette_.background, isDense ? 0 : 3.6));
        painter_.strokePath(path, QPen(palette_.accent, isDense ? 0 : 1.8));
    }

    void drawPlatforms() {
        for (const Layer& layer : in_.scene.layers) {
            const SourcePtr source =
                layer.source < std::ssize(in_.sources) ? in_.sources[layer.source] : nullptr;
            if (layer.kind == Layer::Kind::Platforms && layer.visible && source && source->library)
                paintPlatforms(canvas_, *source->library, layer.sizePx, in_.setting, in_.viewpoint);
        }
    }

    // Where the graticule meets the two edges of the box's base that are nearest to the camera.
    void drawDegrees() {
        const Setting& setting = in_.setting;
        if (setting.space.globe || !in_.art) return;
        const double base = setting.hasLevels() || setting.timeAsHeight ? 1 : 0;
        const Vec3 camera = in_.viewpoint.eye({1, 1}).position;
        const bool isMap = setting.view == ViewKind::Map;
        const QPointF nearSide(!isMap && camera.x > 0, !isMap && camera.y > 0);
        for (const GraticuleLine& line : in_.art->graticule) {
            for (const QPolygonF& piece : line.pieces) {
                for (const QPointF end : {piece.front(), piece.back()}) {
                    if (std::abs(line.isMeridian ? end.y() - nearSide.y() : end.x() - nearSide.x()) > 1e-6)
                        continue;
                    const QPointF outward =
                        line.isMeridian ? QPointF(0, nearSide.y() - 0.5) : QPointF(nearSide.x() - 0.5, 0);
                    // A base edge that is behind its box hands its labels to the edge above it.
                    const bool facesCamera = line.isMeridian ? std::abs(camera.y) > setting.space.size.y / 2
                                                             : std::abs(camera.x) > setting.space.size.x / 2;
                    const double down = facesCamera ? base : 0;
                    drawTick(line.isMeridian ? longitudeLabel(line.degrees) : latitudeLabel(line.degrees),
                             setting.world(end, down), setting.world(end + outward / 50, down));
                }
            }
        }
    }

    // On the outermost upright edge of the box, on the side that has no latitudes along it.
    void drawHeights() {
        const Setting& setting = in_.setting;
        if (setting.view != ViewKind::Box) return;
        const View eye = in_.viewpoint.eye({1, 1});
        const float side = (eye.position.x > 0) == (eye.right.x > 0) ? -1 : 1;
        const auto screenX = [&](QPointF unit) {
            return side * in_.viewpoint.project(setting.world(unit)).value_or(QPointF()).x();
        };
        const QPointF corner =
            std::ranges::max({QPointF(0, 0), QPointF(1, 0), QPointF(0, 1), QPointF(1, 1)}, {}, screenX);
        const auto tick = [&](const QString& label, double down) {
            const Vec3 at = setting.world(corner, down);
            drawTick(label, at, at + eye.right * (0.01F * side));
        };
        if (setting.timeAsHeight && in_.timeline) {
            const int count = static_cast<int>(in_.timeline->info().stepCount());
            for (int step = 0; step < count; step += count / 6 + 1)
                tick(dateLabel(in_.timeline->info(), step), 1 - (step + 0.5) / count);
        }
        if (!setting.hasLevels()) return;
        std::vector<double> depths = roundTicks({setting.topM, setting.deepestM}, 3);
        if (setting.depthScale == DepthScale::SquareRoot) {
            depths = {0, roundTicks({0, setting.deepestM}, 1).back()};
            for (const double share : {0.25, 0.05})
                depths.push_back(roundTicks({0, setting.deepestM * share}, 2).back());
            if (depths[1] == 0) depths[1] = roundTicks({0, setting.deepestM}, 3).back();
        }
        for (const double depth : depths)
            tick(numberLabel(std::abs(depth), 6) + " m", setting.unitOfDepth(depth));
    }

private:
    QRectF boxOf(const QString& text, QPointF anchor, Qt::Alignment alignment, int pixels) const {
        return canvas_.scaled(pixels / canvas_.em).boxOf(text, anchor, alignment);
    }

    // With a halo of the background, so that it can be read over data.
    QRectF write(const QString& text, QPointF anchor, Qt::Alignment alignment, int pixels,
                 const QColor& colour) {
        painter_.setPen(colour);
        return taken_.emplace_back(canvas_.write(
            text, anchor, alignment, {.scale = pixels / canvas_.em, .halo = true, .colour = colour}));
    }

    bool isFree(const QRectF& box) const {
        return QRectF({0, 0}, size_).contains(box) && std::ranges::none_of(taken_, [&](const QRectF& other) {
                   return other.intersects(box.adjusted(-3, 0, 3, 0));
               });
    }

    // Left out where it would run into other words.
    void drawTick(const QString& label, Vec3 at, Vec3 outward) {
        const std::optional<QPointF> from = in_.viewpoint.project(at);
        const std::optional<QPointF> to = in_.viewpoint.project(outward);
        if (!from || !to || *from == *to) return;
        const QPointF way = (*to - *from) / QLineF(*from, *to).length();
        const QSizeF size = boxOf(label, {}, Qt::AlignCenter, 12).size();
        const QPointF centre =
            *from + QPointF(way.x() * (8 + size.width() / 2), way.y() * (7 + size.height() / 2));
        if (!isFree(boxOf(label, centre, Qt::AlignCenter, 12))) return;
        write(label, centre, Qt::AlignCenter, 12, palette_.mutedText);
        painter_.drawLine(*from, *from + way * 5);
    }

    void drawFluxKey(const QRectF& area) {
        for (const bool rises : {false, true}) {
            const QPointF middle(area.center().x() + (rises ? 14 : -110), area.center().y() + 3);
            const QPointF tip(0, rises ? -7 : 7);
            painter_.setPen(QPen(rises ? palette_.release : palette_.uptake, 2, Qt::SolidLine, Qt::RoundCap));
            painter_.drawLine(middle - tip, middle + tip);
            painter_.drawPolyline(QPolygonF(
                {middle + tip / 3 - QPointF(4, 0), middle + tip, middle + tip / 3 + QPointF(4, 0)}));
            write(rises ? "out of the sea" : "into the sea", middle + QPointF(11, 0),
                  Qt::AlignLeft | Qt::AlignVCenter, 12, palette_.text);
        }
    }

    // The pointed ends say that values beyond the range take the last colour.
    void drawColourBar(const Legend& legend, const QRectF& bar) {
        const QPointF point(7, 0);
        painter_.setBrush(gradientOf(colourMapOver(legend.colourMap, legend.range), bar));
        painter_.setPen(QPen(palette_.mutedText, 0.7));
        painter_.drawPolygon(
            QPolygonF({bar.topLeft(), bar.topRight(), QPointF(bar.right(), bar.center().y()) + point,
                       bar.bottomRight(), bar.bottomLeft(), QPointF(bar.left(), bar.center().y()) - point}));
        taken_.push_back(bar);

        for (const double value : roundTicks(legend.range, bar.width() > 220 ? 5 : 3)) {
            const QPointF at(bar.left() + bar.width() * (value - legend.range.low) /
                                              (legend.range.high - legend.range.low),
                             bar.bottom());
            write(numberLabel(value, 7), at + QPointF(0, 5), Qt::AlignHCenter | Qt::AlignTop, 12,
                  palette_.text);
            painter_.drawLine(at, at + QPointF(0, 3));
        }
    }

    const Annotations& in_;
    Palette palette_;
    QSizeF size_;
    QPainter& painter_;
    Canvas canvas_;
    std::vector<QRectF> taken_;
};

}  // namespace

void annotate(const Annotations& annotations, QSizeF size, QPainter& painter, const QString& family) {
    Annotator annotator(annotations, size, painter, family);
    annotator.drawPlatforms();
    annotator.drawOutlines();
    const bool globeFillsPicture =
        annotations.setting.space.globe && annotations.viewpoint.placeAt({size.width() / 2, 30});
    if (globeFillsPicture || annotations.scene.camera().zoom > 1.2) annotator.drawBands();
    annotator.drawHeading();
    annotator.drawLegends();
    annotator.drawHeights();
    annotator.drawDegrees();
}

}  // namespace fluxscope
