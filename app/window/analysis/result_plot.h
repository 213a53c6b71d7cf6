// A result's table as the plot that it declares.
#pragma once

#include <QWidget>

#include "render/plot/plot_drawing.h"

namespace fluxscope {

class ResultPlot : public QWidget {
public:
    // `goTo` is given the time of a click, in months since year 0.
    explicit ResultPlot(std::function<void(double months)> goTo);

    // `calendar` is that of the table's times. Returns whether there is anything to see.
    bool display(const Result* result, Calendar calendar, bool dark);

    // If it has an axis of time.
    void markTime(std::optional<double> months);
    QPoint pointOfTime(double months) const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    double timeAt(QPointF point) const;
    void showAlongX(Range range);

    std::function<void(double)> goTo_;
    std::optional<Range> whole_;  // along x, if it can be zoomed and moved
    double held_ = 0;             // the time under the cursor, in a drag
    std::optional<PlotDrawing> drawing_;
    bool dark_ = true;
    std::optional<double> months_;
    QImage picture_;  // without the mark, which moves with every frame of playback
    QRectF frame_;
};

// With the widget's own lettering.
Canvas canvasOn(QPainter& painter, const QFont& font, bool dark, double pixelRatio);

}  // namespace fluxscope
