#include "app/window/theme.h"

#include <qdrawutil.h>
#include <QApplication>
#include <QPainter>
#include <QPalette>
#include <QProxyStyle>
#include <QStyleOption>

#include "render/scene/palette.h"

namespace fluxscope {
namespace {

// Fusion's own edge of a box to tick is lost on a dark window.
class Style : public QProxyStyle {
public:
    Style() : QProxyStyle("Fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if (element == PE_IndicatorCheckBox)
            qDrawPlainRect(painter, option->rect, option->palette.color(QPalette::Disabled, QPalette::Text));
    }
};

}  // namespace

void applyTheme(bool dark) {
    const Palette picture = paletteFor(dark);
    const auto either = [dark](QRgb inDark, QRgb inLight) { return QColor(dark ? inDark : inLight); };
    QPalette palette(either(0x262d37, 0xf6f7f9), either(0x171c24, 0xeef0f3));
    for (const auto role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, picture.text);
        palette.setColor(QPalette::Disabled, role, either(0x5d6875, 0xa0a8b1));
    }
    palette.setColor(QPalette::Base, either(0x11161d, 0xffffff));
    palette.setColor(QPalette::Mid, either(0x394350, 0xc9cfd6));
    palette.setColor(QPalette::PlaceholderText, either(0x8b98a6, 0x66707a));
    palette.setColor(QPalette::Highlight, either(0x2f74b5, 0x3b82c4));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::ToolTipBase, either(0x40361c, 0xfff3cf));

    QFont font(fontFamily);
    font.setPixelSize(13);
    QApplication::setStyle(new Style);
    QApplication::setPalette(palette);
    QApplication::setFont(font);
}

QIcon iconOf(Glyph glyph) {
    QPixmap pixmap(64, 64);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(QColor(0x8593a1));
    if (glyph == Glyph::Previous) painter.setTransform(QTransform(-1, 0, 0, 1, 64, 0));
    if (glyph == Glyph::Play) {
        painter.drawPolygon(QPolygon({{12, 4}, {60, 32}, {12, 60}}));
    } else if (glyph == Glyph::Pause) {
        painter.drawRects(QList<QRect>{{12, 8, 16, 48}, {36, 8, 16, 48}});
    } else {
        painter.drawPolygon(QPolygon({{10, 12}, {44, 32}, {10, 52}}));
        painter.drawRect(44, 12, 8, 40);
    }
    painter.end();
    return pixmap;
}

}  // namespace fluxscope
