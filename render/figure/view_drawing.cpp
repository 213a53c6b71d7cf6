#include "render/figure/view_drawing.h"

namespace fluxscope {
namespace {

// What shows of the background is the difference between the picture on white and on black.
QImage withoutBackground(const QImage& onBlack, const QImage& onWhite) {
    QImage image = blankImage(onBlack.size(), QImage::Format_ARGB32_Premultiplied);
    const auto pixelsOf = [](const QImage& of) {
        return std::span(reinterpret_cast<const QRgb*>(of.constBits()), of.sizeInBytes() / 4);
    };
    std::ranges::transform(pixelsOf(onBlack), pixelsOf(onWhite), reinterpret_cast<QRgb*>(image.bits()),
                           [](QRgb black, QRgb white) {
                               const int alpha =
                                   std::clamp(255 - qGreen(white) + qGreen(black),
                                              std::max({qRed(black), qGreen(black), qBlue(black)}), 255);
                               return qRgba(qRed(black), qGreen(black), qBlue(black), alpha);
                           });
    return image;
}

}  // namespace

QRectF ViewDrawing::paint(const Canvas& canvas, const QRectF& area, const Scales& /*scales*/) const {
    // The view's own lettering is 13 of its pixels high.
    const double unitsPerPixel = canvas.em / 13;
    QSize pixels = canvas.pixelsOf(area);
    if (std::max(pixels.width(), pixels.height()) > 8000) pixels.scale(8000, 8000, Qt::KeepAspectRatio);
    FrameRequest request = {.size = pixels,
                            .pixelRatio = pixels.width() * unitsPerPixel / area.width(),
                            .isBare = true,
                            .stop = canvas.progress.stop};
    if (isTransparent_) request.background = Qt::black;
    Frame frame = draw_(request);
    request.background = Qt::white;
    if (isTransparent_) frame.image = withoutBackground(frame.image, draw_(request).image);
    canvas.painter.drawImage(area, frame.image);
    canvas.painter.save();
    canvas.painter.setClipRect(area);
    canvas.painter.translate(area.topLeft());
    canvas.painter.scale(unitsPerPixel, unitsPerPixel);
    if (frame.annotate) frame.annotate(canvas.painter, canvas.family);
    canvas.painter.restore();
    return area;
}

}  // namespace fluxscope
