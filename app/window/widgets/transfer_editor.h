// The opacity curve, drawn over the histogram and the colours of a layer.
#pragma once

#include <QWidget>
#include <vector>

#include "render/scene/scene.h"

namespace fluxscope {

class TransferEditor : public QWidget {
    Q_OBJECT

public:
    TransferEditor();

    // Only a volume has a curve; other layers show their histogram alone.
    void display(const Layer& layer, std::vector<float> histogram, std::optional<Range> range);

    QPointF pixelOf(OpacityPoint point) const;

Q_SIGNALS:
    void curveEdited(const std::vector<fluxscope::OpacityPoint>& curve);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    QRectF plotArea() const;
    OpacityPoint pointAt(QPointF pixel) const;

    std::vector<OpacityPoint> curve_;
    std::string colourMap_;
    std::vector<float> histogram_;
    std::optional<Range> range_;
    int held_ = -1;
};

}  // namespace fluxscope
