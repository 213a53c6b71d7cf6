// What a figure is painted on, be it the screen or a file. Lengths are in the painter's own units.
#pragma once

#include <QPainter>

#include "data/core/progress.h"
#include "render/scene/palette.h"

namespace fluxscope {

// Text has the same measures on every device, so a preview breaks and fits as the file does.
struct Lettering {
    double em = 8;  // the size of the font, in proportion to which everything but the data is drawn
    QString family = fontFamily;

    double widthOf(const QString& text) const;
    double lineHeight() const { return 1.2 * em; }
    QRectF boxOf(const QString& text, QPointF anchor, Qt::Alignment alignment) const;
    QString fitted(const QString& text, double width) const;
    // As many lines as it takes.
    QStringList wrapped(const QString& text, double width) const;
    Lettering scaled(double factor) const { return {factor * em, family}; }
};

struct TextStyle {
    double scale = 1;
    double degrees = 0;  // clockwise, about the anchor
    bool bold = false;
    bool halo = false;  // of the background, for words over data
    QColor colour;      // the palette's if invalid
};

struct Canvas : Lettering {
    QPainter& painter;
    double pixelsPerUnit;  // of the images in it
    Palette colours;
    Progress progress;

    // Returns its box before it is turned.
    QRectF write(const QString& text, QPointF anchor, Qt::Alignment alignment,
                 const TextStyle& style = {}) const;

    // A weight of 1 is 0.5 pt beside letters of 8 pt.
    QPen pen(const QColor& colour, double weight = 1, Qt::PenStyle style = Qt::SolidLine) const;
    void stroke(const std::vector<QPolygonF>& lines, const QPen& pen) const;

    // Of an image that fills the area.
    QSize pixelsOf(const QRectF& area) const;
};

// Transparent. Throws if it would be too large.
QImage blankImage(QSize pixels, QImage::Format format);

inline QPointF pointIn(const QRectF& area, QPointF unit) {
    return {area.left() + unit.x() * area.width(), area.top() + unit.y() * area.height()};
}

}  // namespace fluxscope
