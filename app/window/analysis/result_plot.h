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
    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    std::function<void(double)> goTo_;
    std::optional<PlotDrawing> drawing_;
    bool dark_ = true;
    std::optional<double> months_;
    QImage picture_;  // without the mark, which moves with every frame of playback
    QRectF frame_;
};

// With the widget's own lettering.
Canvas canvasOn(QPainter& painter, const QFont& font, bool dark, double pixelRatio);

}  // namespace fluxscope
