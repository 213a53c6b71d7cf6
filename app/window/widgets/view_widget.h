// Shows finished frames, and turns the mouse into camera moves and drawn shapes.
#pragma once

#include <QWidget>
#include <optional>

#include "app/window/model/studio.h"
#include "app/workspace/drawn_shapes.h"

namespace fluxscope {

class ViewWidget : public QWidget {
    Q_OBJECT

public:
    explicit ViewWidget(Studio& studio);

    // With none, the mouse moves the camera, and the shapes of the analysis on show.
    void setTool(std::optional<DrawnShape::Kind> tool);

Q_SIGNALS:
    void drawn(const fluxscope::DrawnShape& shape);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    // The far end's longitude is not wrapped, so that it tells which way round the Earth the drag went.
    struct Drag {
        LonLat from;
        LonLat to;
    };
    struct Grip {
        DrawnShape shape;
        int corner = -1;  // or all of it
    };

    std::optional<LonLat> placeAt(QPointF point) const;
    QPainterPath traced(const Path& path) const;
    std::vector<DrawnShape> movableShapes() const;
    std::optional<Grip> gripAt(QPointF point) const;
    DrawnShape sketch() const;
    void followDrag(QPointF from);
    void finishSketch();

    Studio& studio_;
    std::optional<DrawnShape::Kind> tool_;
    QPointF lastPoint_;
    QPointF pressedPoint_;
    std::optional<Drag> drag_;
    Path corners_;  // clicked so far
    std::optional<Grip> grip_;
    std::array<char, 2> gestures_{};  // each drag is undone by itself, so they take turns
    int dragCount_ = 0;
};

}  // namespace fluxscope
