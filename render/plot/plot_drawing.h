// A result's plot: lines, bars or cells between two axes.
#pragma once

#include "analysis/operation/operation.h"
#include "render/figure/drawing.h"
#include "render/plot/marks.h"

namespace fluxscope {

// Whether it declares a plot, and has rows for it.
bool hasPlot(const Result& result);

class PlotDrawing : public Drawing {
public:
    // `calendar` is that of the result's times. A dotted line marks `nowMonths`, on an axis of time.
    PlotDrawing(const Panel& panel, const Result& result, Calendar calendar,
                std::optional<double> nowMonths = {});

    double heightFor(const Lettering& lettering, double width) const override;
    QMarginsF marginsOf(const Lettering& lettering, QSizeF size) const override;
    QRectF paint(const Canvas& canvas, const QRectF& area, const Scales& scales) const override;

    const Marks& marks() const { return marks_; }
    void showAlongX(Range range) { marks_.x.range = range; }
    void markTime(const Canvas& canvas, const QRectF& frame, double months) const;

private:
    struct Layout;
    static void paintKey(const Canvas& canvas, const Layout& layout);
    void paintCells(const Canvas& canvas, const QRectF& frame, const Scales& scales) const;
    void paintSeries(const Canvas& canvas, const QRectF& frame, const Series& series) const;

    Marks marks_;
    double aspect_;
    bool interpolates_;
    std::optional<double> nowMonths_;
};

}  // namespace fluxscope
