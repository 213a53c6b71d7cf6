#include "render/frame/platforms.h"

#include <QPainterPath>

#include "render/chart/map_art.h"

namespace fluxscope {
namespace {

// They stand out from the sea, and from the usual colour maps.
const std::array<QColor, 6> colours = {QColor(0xff8a3d), 0xf25fa4, 0xe6c229, 0x35c2d6, 0xb58cff, 0xff5d5d};

}  // namespace

void paintPlatforms(const Canvas& canvas, const Overview& library, double sizePx, const Setting& setting,
                    const Viewpoint& viewpoint) {
    const Setting charted = setting.space.globe ? setting.wholeEarth() : setting;
    const auto project = [&](QPointF unit) { return viewpoint.project(charted.world(unit)); };
    const auto pointOf = [&](LonLat place) {
        return setting.space.globe || QRectF(0, 0, 1, 1).contains(charted.chart.unitOf(place))
                   ? viewpoint.project(charted.world(place))
                   : std::nullopt;
    };
    QPainter& painter = canvas.painter;
    std::vector<std::pair<QPointF, const Overview::Platform*>> ends;
    for (size_t n = 0; const Overview::Platform& platform : library.platforms) {
        const QColor colour = colours[n++ % colours.size()];
        QPainterPath path;
        for (const Path& run : platform.runs) traceLines(path, outlineOf(charted.chart, run), project);
        // Wide strokes are slow.
        const bool isCrowded = library.platforms.size() > 30;
        painter.strokePath(
            path, QPen(colour, isCrowded ? 0 : 0.8 * sizePx, Qt::SolidLine, Qt::FlatCap, Qt::BevelJoin));
        painter.setPen(QPen(canvas.colours.background, 0));
        painter.setBrush(colour);
        for (const Path& run : platform.runs) {
            const std::optional<QPointF> end =
                run.size() == 1 || &run == &platform.runs.back() ? pointOf(run.back()) : std::nullopt;
            const double radius =
                sizePx * (run.size() == 1 && platform.runs.size() == 1 && !isCrowded ? 2.4 : 1.3);
            if (end) painter.drawEllipse(*end, radius, radius);
            if (end && &run == &platform.runs.back()) ends.emplace_back(*end, &platform);
        }
    }
    painter.setBrush(Qt::NoBrush);
    std::vector<QRectF> taken;
    for (size_t n = 0; n < ends.size() && ends.size() <= 40; ++n) {
        const QString name = canvas.fitted(QString::fromStdString(ends[n].second->name), 12 * canvas.em);
        const QRectF box(ends[n].first + QPointF(3.5 * sizePx, -canvas.lineHeight() / 2),
                         QSizeF(canvas.widthOf(name), canvas.lineHeight()));
        if (std::ranges::any_of(taken, [&](const QRectF& other) { return other.intersects(box); })) continue;
        QColor behind = canvas.colours.background;
        behind.setAlpha(170);
        painter.fillRect(taken.emplace_back(box).adjusted(-2, 0, 2, 0), behind);
        canvas.write(name, box.topLeft(), {});
    }
}

}  // namespace fluxscope
