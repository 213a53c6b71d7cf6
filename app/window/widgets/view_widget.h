// Shows finished frames, and turns the mouse into camera moves and drawn shapes.
#pragma once

#include <QWidget>
#include <optional>

#include "app/window/model/studio.h"

namespace fluxscope {

class ViewWidget : public QWidget {
    Q_OBJECT

public:
    enum class Tool { Navigate, Point, Box };

    explicit ViewWidget(Studio& studio);

    void setTool(Tool tool);

Q_SIGNALS:
    void hovered(std::optional<fluxscope::LonLat> place);
    void pointDrawn(fluxscope::LonLat place);
    void boxDrawn(fluxscope::GeoBox box);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    // The far corner's longitude is not wrapped, so that it tells which way round the Earth the drag went.
    struct Drag {
        LonLat from;
        LonLat to;
    };

    std::optional<LonLat> placeAt(QPointF point) const;
    GeoBox draggedBox() const;

    Studio& studio_;
    Tool tool_ = Tool::Navigate;
    QPointF lastPoint_;
    std::optional<Drag> drag_;
};

}  // namespace fluxscope
