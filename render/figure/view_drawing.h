// A 3D view on a page: its picture as an image, and its words and scales as text and lines.
#pragma once

#include "render/figure/drawing.h"
#include "render/frame/renderer.h"

namespace fluxscope {

class ViewDrawing : public Drawing {
public:
    // `draw` is called when it is painted, on that thread.
    using Draw = std::function<Frame(const FrameRequest&)>;
    ViewDrawing(double aspect, bool isTransparent, Draw draw)
        : aspect_(aspect > 0 ? aspect : 0.66), isTransparent_(isTransparent), draw_(std::move(draw)) {}

    double heightFor(const Lettering& /*lettering*/, double width) const override { return aspect_ * width; }
    QRectF paint(const Canvas& canvas, const QRectF& area, const Scales& scales) const override;

private:
    double aspect_;
    bool isTransparent_;
    Draw draw_;
};

}  // namespace fluxscope
