#include "render/figure/canvas.h"

#include <QPainterPath>

#include "data/core/error.h"

namespace fluxscope {
namespace {

// A font has only whole sizes, so one large size is scaled to any.
constexpr double nominalSize = 100;

QFont fontOf(const QString& family, bool bold = false) {
    QFont font(family);
    font.setPixelSize(nominalSize);
    font.setHintingPreference(QFont::PreferNoHinting);
    font.setBold(bold);
    font.setFeature("liga", 0);  // so that "flux" can be searched for
    return font;
}

}  // namespace

QImage blankImage(QSize pixels, QImage::Format format) {
    if (1.0 * pixels.width() * pixels.height() > 2.5e8 || std::max(pixels.width(), pixels.height()) > 32000)
        throw Error("a figure may have at most 250 million pixels, and 32,000 a side",
                    "give a lower resolution");
    QImage image(pixels, format);
    if (image.isNull()) throw std::bad_alloc();
    image.fill(Qt::transparent);
    return image;
}

double Lettering::widthOf(const QString& text) const {
    return QFontMetricsF(fontOf(family)).horizontalAdvance(text) * em / nominalSize;
}

QRectF Lettering::boxOf(const QString& text, QPointF anchor, Qt::Alignment alignment) const {
    const QSizeF size(widthOf(text), lineHeight());
    const double across = alignment.testFlag(Qt::AlignRight)     ? 1
                          : alignment.testFlag(Qt::AlignHCenter) ? 0.5
                                                                 : 0;
    const double down = alignment.testFlag(Qt::AlignBottom)    ? 1
                        : alignment.testFlag(Qt::AlignVCenter) ? 0.5
                                                               : 0;
    return {anchor - QPointF(across * size.width(), down * size.height()), size};
}

QString Lettering::fitted(const QString& text, double width) const {
    return QFontMetricsF(fontOf(family)).elidedText(text, Qt::ElideRight, width * nominalSize / em + 1);
}

QStringList Lettering::wrapped(const QString& text, double width) const {
    QStringList lines;
    int depth = 0;  // units in brackets stay on one line
    for (const QString& word : text.simplified().split(' ', Qt::SkipEmptyParts)) {
        depth > 0 ? void(lines.back() += " " + word) : void(lines << word);
        depth = std::max<int>(depth + word.count('(') - word.count(')'), 0);
    }
    for (qsizetype k = 1; k < lines.size();) {
        if (widthOf(lines[k - 1] + " " + lines[k]) > width) {
            ++k;
            continue;
        }
        const QString next = lines.takeAt(k);
        lines[k - 1] += " " + next;
    }
    for (QString& line : lines) line = fitted(line, width);
    return lines;
}

QRectF Canvas::write(const QString& text, QPointF anchor, Qt::Alignment alignment,
                     const TextStyle& style) const {
    const Lettering own = scaled(style.scale);
    const QRectF box = own.boxOf(text, anchor, alignment);
    if (text.isEmpty()) return box;
    const QFont font = fontOf(family, style.bold);
    painter.save();
    painter.translate(anchor);
    painter.rotate(style.degrees);
    painter.translate(box.left() - anchor.x(), box.top() - anchor.y() + 0.95 * own.em);
    painter.scale(own.em / nominalSize, own.em / nominalSize);
    if (style.halo) {
        QPainterPath outline;
        outline.addText(0, 0, font, text);
        QColor halo = colours.background;
        halo.setAlpha(190);
        painter.strokePath(outline, QPen(halo, nominalSize / 5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    }
    painter.setFont(font);
    painter.setPen(style.colour.isValid() ? style.colour : colours.text);
    painter.drawText(QPointF(), text);
    painter.restore();
    return box;
}

QPen Canvas::pen(const QColor& colour, double weight, Qt::PenStyle style) const {
    return {colour, weight * em / 16, style, style == Qt::SolidLine ? Qt::RoundCap : Qt::FlatCap,
            Qt::RoundJoin};
}

// One by one: the time to stroke a path grows faster than its length.
void Canvas::stroke(const std::vector<QPolygonF>& lines, const QPen& pen) const {
    painter.setPen(pen);
    for (const QPolygonF& line : lines) painter.drawPolyline(line);
}

QSize Canvas::pixelsOf(const QRectF& area) const {
    return (area.size() * pixelsPerUnit).toSize().expandedTo({1, 1});
}

}  // namespace fluxscope
