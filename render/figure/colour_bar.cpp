#include "render/figure/colour_bar.h"

namespace fluxscope {
namespace {

// In ems.
constexpr double thickness = 0.85;
constexpr double point = 1;
constexpr double tickLength = 0.3;

// From the origin along x, with its ticks below.
void paintBar(const Canvas& canvas, const ColourScale& scale, double length, std::span<const Tick> ticks) {
    QPainter& painter = canvas.painter;
    const double height = thickness * canvas.em;
    const QPolygonF below = {{0, height}, {-point * canvas.em, height / 2}, {0, 0}};
    const QPolygonF above = {{length, 0}, {length + point * canvas.em, height / 2}, {length, height}};
    painter.setPen(Qt::NoPen);
    if (scale.levels().empty()) {
        QImage strip(512, 8, QImage::Format_RGB32);
        for (int n = 0; n < 512 * 8; ++n)
            strip.setPixel(n % 512, n / 512, scale.colourAtShare((n % 512 + 0.5) / 512));
        painter.drawImage(QRectF(0, 0, length, height), strip);
    }
    // Each reaches under those that follow, which leaves no seams.
    for (int k = 0, count = std::ssize(scale.levels()) - 1; k < count; ++k)
        painter.fillRect(
            QRectF(QPointF(length * k / count, 0), QPointF(length * std::min(k + 2, count) / count, height)),
            QColor(scale.colourAtShare((k + 0.5) / count)));
    QPolygonF outline;
    for (const auto& [end, isPointed, share] :
         {std::tuple(below, scale.extendsBelow(), -1), {above, scale.extendsAbove(), 2}}) {
        outline << (isPointed ? end : QPolygonF({end.front(), end.back()}));
        painter.setBrush(QColor(scale.colourAtShare(share)));
        if (isPointed) painter.drawPolygon(end);
    }
    painter.setBrush(Qt::NoBrush);
    painter.setPen(canvas.pen(canvas.colours.text));
    painter.drawPolygon(outline);
    for (const Tick& tick : ticks)
        painter.drawLine(QLineF(tick.at * length, height, tick.at * length, height + tickLength * canvas.em));
}

}  // namespace

double widestOf(const Lettering& lettering, std::span<const Tick> ticks) {
    double widest = 0;
    for (const Tick& tick : ticks) widest = std::max(widest, lettering.widthOf(tick.label));
    return widest;
}

double colourBarHeight(const Lettering& lettering, const ColourScale& scale, double width) {
    return (thickness + tickLength + 0.2) * lettering.em +
           lettering.lineHeight() * (1 + lettering.wrapped(scale.title(), width).size());
}

void paintColourBar(const Canvas& canvas, const ColourScale& scale, const QRectF& area) {
    const double length =
        std::max(std::min(area.width() - 4 * canvas.em, 8 * canvas.em + area.width() * 0.42), canvas.em);
    const auto fits = [&](const std::vector<Tick>& ticks) {
        return std::ranges::adjacent_find(ticks, [&](const Tick& a, const Tick& b) {
                   return (b.at - a.at) * length <
                          (canvas.widthOf(a.label) + canvas.widthOf(b.label)) / 2 + 0.8 * canvas.em;
               }) == ticks.end();
    };
    int count = scale.levels().empty() ? 7 : 12;
    while (count > 1 && !fits(scale.ticks(count))) --count;
    const std::vector<Tick> ticks = scale.ticks(count);
    const QPointF start(area.center().x() - length / 2, area.top());
    canvas.painter.save();
    canvas.painter.translate(start);
    paintBar(canvas, scale, length, ticks);
    canvas.painter.restore();
    double y = area.top() + (thickness + tickLength + 0.1) * canvas.em;
    for (const Tick& tick : ticks)
        canvas.write(fits(ticks) ? tick.label : canvas.fitted(tick.label, length / ticks.size()),
                     {start.x() + tick.at * length, y}, Qt::AlignHCenter);
    y += 0.1 * canvas.em;
    for (const QString& line : canvas.wrapped(scale.title(), area.width()))
        canvas.write(line, {area.center().x(), y += canvas.lineHeight()}, Qt::AlignHCenter);
}

double standingBarWidth(const Lettering& lettering, const ColourScale& scale, bool hasTitle) {
    return (thickness + tickLength + 1) * lettering.em + widestOf(lettering, scale.ticks(5)) +
           (hasTitle ? 1.4 * lettering.em : 0);
}

void paintStandingBar(const Canvas& canvas, const ColourScale& scale, const QRectF& area, bool hasTitle) {
    const double length = std::max(area.height() - 2 * point * canvas.em, canvas.em);
    const std::vector<Tick> ticks = scale.ticks(5);
    const QPointF start(area.left() + 0.6 * canvas.em, area.bottom() - point * canvas.em);
    canvas.painter.save();
    canvas.painter.translate(start);
    canvas.painter.rotate(-90);
    paintBar(canvas, scale, length, ticks);
    canvas.painter.restore();
    for (const Tick& tick : ticks)
        canvas.write(tick.label,
                     start + QPointF((thickness + tickLength + 0.2) * canvas.em, -tick.at * length),
                     Qt::AlignVCenter);
    if (hasTitle)
        canvas.write(canvas.fitted(scale.title(), area.height()), {area.right(), area.center().y()},
                     Qt::AlignHCenter | Qt::AlignBottom, {.degrees = -90});
}

}  // namespace fluxscope
