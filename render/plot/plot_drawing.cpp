#include "render/plot/plot_drawing.h"

#include "data/align/time_means.h"
#include "data/core/error.h"
#include "data/device/parallel.h"
#include "render/figure/colour_bar.h"
#include "render/figure/contour_lines.h"
#include "render/plot/dense.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

// In ems.
constexpr double tickLength = 0.35;
constexpr double slantDegrees = 35;

const Table& tableOf(const Result& result) {
    return result.plot.table.columns.empty() ? result.table : result.plot.table;
}

QColor colourOf(const Series& series, const Canvas& canvas) {
    return series.colour.isValid() ? series.colour : canvas.colours.text;
}

// Numbers are thinned until they fit. Names are slanted.
struct BottomLabels {
    BottomLabels(const Lettering& lettering, const Axis& axis, double length) {
        const auto fit = [&] {
            return std::ranges::adjacent_find(ticks, [&](const Tick& a, const Tick& b) {
                       return (b.at - a.at) * length <
                              (lettering.widthOf(a.label) + lettering.widthOf(b.label)) / 2 +
                                  (axis.isOfNames ? 0.3 : 1) * lettering.em;
                   }) == ticks.end();
        };
        int count = std::max<int>(length / lettering.em / (axis.isOfNames ? 1.8 : 4), 2);
        for (ticks = axis.ticks(count); !axis.isOfNames && count > 1 && !fit();) ticks = axis.ticks(--count);
        isSlanted = !fit();
        for (Tick& tick : ticks)
            tick.label = lettering.fitted(tick.label, isSlanted ? 8 * lettering.em : length);
        height = isSlanted
                     ? widestOf(lettering, ticks) * std::sin(slantDegrees * radiansPerDegree) + lettering.em
                     : lettering.lineHeight();
    }

    std::vector<Tick> ticks;
    bool isSlanted;
    double height;
};

}  // namespace

bool hasPlot(const Result& result) {
    return result.plot.kind != Plot::Kind::None && !tableOf(result).rows.empty();
}

PlotDrawing::PlotDrawing(const Panel& panel, const Result& result, Calendar calendar,
                         std::optional<double> nowMonths)
    : marks_(result.plot, tableOf(result), calendar),
      aspect_(panel.aspect),
      interpolates_(panel.shading.smooth),
      nowMonths_(nowMonths) {
    for (const auto& [axis, given] : {std::pair(&marks_.x, panel.xRange), {&marks_.y, panel.yRange}}) {
        if (!given) continue;
        if (!(given->low < given->high))
            throw Error("the range of an axis is empty", "give a low end below the high end");
        axis->range = axis->range.low > axis->range.high ? Range{given->high, given->low} : *given;
        // Time is given in years.
        if (axis == &marks_.x && marks_.runsInTime) axis->range = {12 * given->low, 12 * given->high};
    }
    if (const FieldPtr map = result.maps.empty() ? nullptr : result.maps[0];
        map && marks_.runsInTime && repeatsYearly(map->info())) {
        marks_.x.title.clear();
        marks_.x.ticksOf = [info = map->info()](Range, int count) {
            std::vector<Tick> ticks;
            for (int step = 0; step < info.stepCount(); step += blocksOf(info.stepCount(), 2 * count))
                ticks.push_back({toMonths(info.time->calendar, info.time->steps[step].instant),
                                 dateLabel(info, step).left(info.stepCount() > 12 ? 6 : 3)});
            return ticks;
        };
    }
    marks_.y.isRoot = marks_.runsDown && panel.depthScale == DepthScale::SquareRoot;
    if (!marks_.cells) return;
    meaning = meaningOf(result.plot);
    std::vector<float> seen;
    for (int j = 0; j < 100; ++j) {
        for (int i = 0; i < 160; ++i)
            seen.push_back(marks_.cells->at(marks_.x.valueAt((i + 0.5) / 160),
                                            marks_.y.valueAt((j + 0.5) / 100), false));
    }
    // Half by the room that they take and half by cell, since the thin layers near the surface matter too.
    samples.colours = sampleWithEnds(seen);
    if (!panel.xRange && !panel.yRange) samples.add({sampleWithEnds(marks_.cells->values())});
    if (!panel.contours.empty()) samples.contours = samples.colours;
}

double PlotDrawing::heightFor(const Lettering& lettering, double width) const {
    return aspect_ > 0 ? aspect_ * width : std::min(0.68 * width, 9 * lettering.em + 0.2 * width);
}

struct PlotDrawing::Layout {
    Layout(const Lettering& lettering, const Marks& marks, const QRectF& area)
        : rows(marks.y.ticks(std::clamp<int>(area.height() / lettering.em / 3.6, 2, 7))),
          side(lettering.wrapped(marks.y.title, area.height()).mid(0, 2)),
          frame(area.adjusted(side.size() * lettering.lineHeight() + widestOf(lettering, rows) +
                                  (tickLength + 0.6) * lettering.em,
                              0, -1.2 * lettering.em, 0)),
          columns(lettering, marks.x, frame.width()) {
        const double em = lettering.em, line = lettering.lineHeight();
        // The key runs in lines along the top.
        QPointF at = frame.topLeft();
        for (const Series& series : marks.series) {
            if (series.name.isEmpty()) continue;
            const double width = 1.7 * em + lettering.widthOf(series.name);
            if (!key.empty() && at.x() + width > frame.right()) at = {frame.left(), at.y() + line};
            key.emplace_back(&series, at);
            at.rx() += width + em;
        }
        frame.setTop(key.empty() ? area.top() + 0.3 * em : at.y() + line + 0.2 * em);
        frame.setBottom(area.bottom() - tickLength * em - columns.height -
                        (marks.x.title.isEmpty() ? 0.1 * em : line + 0.2 * em));
    }

    std::vector<Tick> rows;
    QStringList side;
    QRectF frame;
    BottomLabels columns;
    std::vector<std::pair<const Series*, QPointF>> key;
};

QMarginsF PlotDrawing::marginsOf(const Lettering& lettering, QSizeF size) const {
    const QRectF frame = Layout(lettering, marks_, {{}, size}).frame;
    return {frame.left(), frame.top(), size.width() - frame.right(), size.height() - frame.bottom()};
}

void PlotDrawing::paintKey(const Canvas& canvas, const Layout& layout) {
    const double em = canvas.em;
    for (const auto& [entry, at] : layout.key) {
        const Series& series = *entry;
        const QRectF swatch(at + QPointF(0, 0.25 * em), QSizeF(1.3 * em, 0.7 * em));
        canvas.painter.setPen(
            canvas.pen(colourOf(series, canvas), 2,
                       series.style == Series::Style::Dashes ? Qt::DashLine : Qt::SolidLine));
        series.style == Series::Style::Bars
            ? canvas.painter.fillRect(swatch, colourOf(series, canvas))
            : canvas.painter.drawLine(
                  QLineF(swatch.left(), swatch.center().y(), swatch.right(), swatch.center().y()));
        canvas.write(canvas.fitted(series.name, layout.frame.width() - em), at + QPointF(1.7 * em, 0), {});
    }
}

void PlotDrawing::paintCells(const Canvas& canvas, const QRectF& frame, const Scales& scales) const {
    const auto valueAt = [&](QPointF unit, bool interpolates) {
        return marks_.cells->at(marks_.x.valueAt(unit.x()), marks_.y.valueAt(1 - unit.y()), interpolates);
    };
    QImage image = blankImage(canvas.pixelsOf(frame), QImage::Format_RGB32);
    auto* const colours = reinterpret_cast<QRgb*>(image.bits());
    parallelEach(image.height(), [&](int y) {
        for (int x = 0; x < image.width(); ++x) {
            const float value =
                valueAt({(x + 0.5) / image.width(), (y + 0.5) / image.height()}, interpolates_);
            colours[static_cast<size_t>(y) * image.width() + x] =
                std::isnan(value) ? canvas.colours.noData.rgb() : scales.colours->colourOf(value);
        }
    });
    canvas.painter.drawImage(frame, image);
    if (!samples.contours.empty())
        paintContours(canvas, frame, [&](QPointF unit) { return valueAt(unit, true); }, scales.contourLevels);
}

void PlotDrawing::paintSeries(const Canvas& canvas, const QRectF& frame, const Series& series) const {
    const auto placed = [&](QPointF point) {
        return pointIn(frame, {marks_.x.shareOf(point.x()), 1 - marks_.y.shareOf(point.y())});
    };
    const QColor colour = colourOf(series, canvas);
    const bool isDense = series.style == Series::Style::Dense;
    const QPolygonF points =
        isDense ? thinned(series.points, marks_.x.range, 2 * canvas.pixelsOf(frame).width()) : series.points;
    std::vector<QPolygonF> runs(1);
    for (const QPointF point : points) {
        if (!std::isfinite(point.x() + point.y())) {
            if (!runs.back().isEmpty()) runs.emplace_back();
        } else if (series.style == Series::Style::Bars) {
            canvas.painter.fillRect(QRectF(placed({point.x() - series.width / 2, 0}),
                                           placed(point + QPointF(series.width / 2, 0)))
                                        .normalized(),
                                    colour);
        } else {
            runs.back() << placed(point);
        }
    }
    if (series.style == Series::Style::Dots) {
        canvas.painter.setPen(canvas.pen(colour, points.size() > 2000 ? 2 : 4.5));
        return canvas.painter.drawPoints(runs[0]);
    }
    // Smooth edges take a hundred times as long, where lines lie side by side.
    const bool isCrowded = isDense && points.size() > frame.width() / 2;
    canvas.painter.setRenderHint(QPainter::Antialiasing, !isCrowded);
    const bool isThin = series.style == Series::Style::Hair || points.size() > 1000;
    const QPen pen = canvas.pen(colour, isThin ? 1 : 2,
                                series.style == Series::Style::Dashes ? Qt::DashLine : Qt::SolidLine);
    for (const QPolygonF& run : runs) {
        canvas.painter.setPen(isCrowded ? QPen(colour, 0) : pen);
        for (qsizetype first = 0; first + 1 < run.size(); first += 200)
            canvas.painter.drawPolyline(&run[first], std::min<int>(201, run.size() - first));
        canvas.painter.setPen(canvas.pen(colour, isCrowded ? 1.5 : 5));
        if (run.size() == 1 ||
            ((series.style == Series::Style::Line || isDense) && points.size() * canvas.em < frame.width()))
            canvas.painter.drawPoints(run);
    }
    canvas.painter.setRenderHint(QPainter::Antialiasing);
}

void PlotDrawing::markTime(const Canvas& canvas, const QRectF& frame, double months) const {
    const double share = marks_.x.shareOf(months);
    canvas.painter.setPen(canvas.pen(canvas.colours.text, 1.3, Qt::DotLine));
    if (marks_.runsInTime && share >= 0 && share <= 1)
        canvas.painter.drawLine(pointIn(frame, {share, 0}), pointIn(frame, {share, 1}));
}

QRectF PlotDrawing::paint(const Canvas& canvas, const QRectF& area, const Scales& scales) const {
    const double em = canvas.em, line = canvas.lineHeight(), tick = tickLength * em;
    QPainter& painter = canvas.painter;
    const Layout layout(canvas, marks_, area);
    const auto& [rows, side, frame, columns, key] = layout;
    if (frame.isEmpty()) return frame;

    paintKey(canvas, layout);

    if (marks_.cells) paintCells(canvas, frame, scales);
    for (const Tick& row : rows) {
        const QPointF at = pointIn(frame, {0, 1 - row.at});
        painter.setPen(canvas.pen(QColor(128, 128, 128, row.label == "0" ? 200 : 55), 0.8));
        if (!marks_.cells) painter.drawLine(at, QPointF(frame.right(), at.y()));
        painter.setPen(canvas.pen(canvas.colours.text));
        painter.drawLine(at, at - QPointF(tick, 0));
        canvas.write(row.label, at - QPointF(tick + 0.25 * em, 0), Qt::AlignRight | Qt::AlignVCenter);
    }
    for (const Tick& column : columns.ticks) {
        const QPointF at = pointIn(frame, {column.at, 1});
        painter.drawLine(at, at + QPointF(0, tick));
        const double half = canvas.widthOf(column.label) / 2;
        columns.isSlanted
            ? canvas.write(column.label, at + QPointF(0, tick + 0.5 * em), Qt::AlignRight | Qt::AlignVCenter,
                           {.degrees = -slantDegrees})
            : canvas.write(column.label, {std::min(at.x(), area.right() - half), at.y() + tick + 0.1 * em},
                           Qt::AlignHCenter);
    }
    painter.save();
    painter.setClipRect(frame);
    for (const Series& series : marks_.series) paintSeries(canvas, frame, series);
    painter.restore();
    if (nowMonths_) markTime(canvas, frame, *nowMonths_);
    painter.setPen(canvas.pen(canvas.colours.text, 1.2));
    painter.drawRect(frame);
    canvas.write(canvas.fitted(marks_.x.title, area.width()), {frame.center().x(), area.bottom()},
                 Qt::AlignHCenter | Qt::AlignBottom);
    for (double x = area.left(); const QString& words : side) {
        const double half = canvas.widthOf(words) / 2;
        canvas.write(words, {std::exchange(x, x + line), std::max(frame.center().y(), area.top() + half)},
                     Qt::AlignHCenter, {.degrees = -90});
    }
    return frame;
}

}  // namespace fluxscope
