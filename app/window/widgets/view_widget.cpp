#include "app/window/widgets/view_widget.h"

#include <QMouseEvent>
#include <QPainter>
#include <QPainterPath>
#include <algorithm>

#include "render/chart/map_art.h"
#include "render/scene/palette.h"

namespace fluxscope {

using Kind = DrawnShape::Kind;

ViewWidget::ViewWidget(Studio& studio) : studio_(studio) {
    setObjectName("view");
    setMinimumSize(240, 160);
    setMouseTracking(true);
    setAttribute(Qt::WA_OpaquePaintEvent);
    connect(&studio, &Studio::changed, this, qOverload<>(&QWidget::update));
    connect(&studio, &Studio::frameArrived, this, [this] {
        update();
        // What lies under a resting cursor changes with the camera and the time.
        if (underMouse() && studio_.isSettled()) Q_EMIT studio_.hovered(placeAt(lastPoint_));
    });
}

void ViewWidget::setTool(std::optional<Kind> tool) {
    tool_ = tool;
    drag_.reset();
    grip_.reset();
    corners_.clear();
    setCursor(tool ? Qt::CrossCursor : Qt::ArrowCursor);
    if (tool) setFocus();
    update();
}

bool ViewWidget::event(QEvent* event) {
    if (event->type() == QEvent::Resize || event->type() == QEvent::DevicePixelRatioChange) {
        studio_.setViewSize(size() * devicePixelRatioF(), devicePixelRatioF());
    }
    if (event->type() == QEvent::Leave) Q_EMIT studio_.hovered(std::nullopt);
    return QWidget::event(event);
}

void ViewWidget::paintEvent(QPaintEvent* /*event*/) {
    const Palette colours = paletteFor(studio_.scene().dark);
    const Frame& frame = studio_.frame();
    QPainter painter(this);
    painter.fillRect(rect(), colours.background);
    painter.drawImage(QPointF(), frame.image);
    if (studio_.scene().layers.empty()) {
        painter.setPen(colours.mutedText);
        painter.drawText(rect(), Qt::AlignCenter, "Drop files here, or double-click a variable");
    }
    if (!frame.picker) return;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colours.accent, 1.5));
    painter.setBrush(colours.background);
    for (const DrawnShape& shape : movableShapes()) {
        for (const LonLat corner : shape.corners) {
            if (const auto point = frame.picker->pointOf(corner)) painter.drawEllipse(*point, 3.5, 3.5);
        }
    }
    if (tool_ && (drag_ || !corners_.empty()))
        painter.strokePath(traced(sketch().outline()), QPen(colours.accent, 1.8, Qt::DashLine));
}

std::optional<LonLat> ViewWidget::placeAt(QPointF point) const {
    return studio_.frame().picker ? studio_.frame().picker->placeAt(point) : std::nullopt;
}

QPainterPath ViewWidget::traced(const Path& path) const {
    const Chart earth;
    QPainterPath trace;
    traceLines(trace, outlineOf(earth, path), [&](QPointF unit) {
        return studio_.frame().picker->pointOf(earth.placeAt({std::min(unit.x(), 1 - 1e-9), unit.y()}));
    });
    return trace;
}

std::vector<DrawnShape> ViewWidget::movableShapes() const {
    const int index = studio_.selectedAnalysis();
    return index < 0 || tool_ || !studio_.frame().picker
               ? std::vector<DrawnShape>()
               : shapesOf(studio_.document.workspace().analyses[index]);
}

std::optional<ViewWidget::Grip> ViewWidget::gripAt(QPointF point) const {
    constexpr double reachPx = 7;
    for (const DrawnShape& shape : movableShapes()) {
        for (int corner = 0; corner < std::ssize(shape.corners); ++corner) {
            const auto at = studio_.frame().picker->pointOf(shape.corners[corner]);
            if (at && QLineF(*at, point).length() <= reachPx) return Grip{shape, corner};
        }
        const QPainterPath trace = traced(shape.outline());
        for (int k = 1; k < trace.elementCount(); ++k) {
            const QPointF from = trace.elementAt(k - 1), along = QPointF(trace.elementAt(k)) - from;
            const double share = std::clamp(
                QPointF::dotProduct(point - from, along) / (QPointF::dotProduct(along, along) + 1e-9), 0.0,
                1.0);
            if (trace.elementAt(k).isLineTo() && QLineF(from + share * along, point).length() <= reachPx - 2)
                return Grip{shape};
        }
    }
    return {};
}

DrawnShape ViewWidget::sketch() const {
    if (tool_ == Kind::Box)
        return {Kind::Box,
                {drag_->from, {drag_->to.lon, drag_->from.lat}, drag_->to, {drag_->from.lon, drag_->to.lat}}};
    Path corners = corners_;
    if (const auto place = placeAt(lastPoint_)) corners.push_back(*place);
    return {*tool_, continuous(corners)};
}

void ViewWidget::finishSketch() {
    const Path corners = continuous(std::exchange(corners_, {}));
    update();
    if (tool_ && corners.size() >= (tool_ == Kind::Line ? 2 : 3)) Q_EMIT drawn({*tool_, corners});
}

void ViewWidget::mousePressEvent(QMouseEvent* event) {
    pressedPoint_ = lastPoint_ = event->position();
    const std::optional<LonLat> place = placeAt(lastPoint_);
    if (event->button() != Qt::LeftButton || !place) return;
    grip_ = gripAt(lastPoint_);
    ++dragCount_;
    if (grip_ || tool_ == Kind::Box) drag_ = {*place, *place};
    if (tool_ == Kind::Line || tool_ == Kind::Polygon) corners_.push_back(*place);
}

// In small steps, so that a quick drag is followed the way that it went and right up to the map's edge.
void ViewWidget::followDrag(QPointF from) {
    const int steps = static_cast<int>(QLineF(from, lastPoint_).length() / 2) + 1;
    for (int step = 1; step <= steps; ++step) {
        const std::optional<LonLat> place = placeAt(from + (lastPoint_ - from) * step / steps);
        if (place) drag_->to = {wrapLongitude(place->lon, drag_->to.lon - 180), place->lat};
    }
    if (!grip_ || studio_.selectedAnalysis() < 0) return;
    const DrawnShape moved =
        grip_->shape.moved(grip_->corner, {drag_->to.lon - drag_->from.lon, drag_->to.lat - drag_->from.lat});
    studio_.document.edit(
        [&](Workspace& workspace) { replaceShape(workspace.analyses[studio_.selectedAnalysis()], moved); },
        &gestures_[dragCount_ % 2]);
}

void ViewWidget::mouseMoveEvent(QMouseEvent* event) {
    const QPointF from = std::exchange(lastPoint_, event->position());
    const std::shared_ptr<const Picker> picker = studio_.frame().picker;
    const bool left = event->buttons() == Qt::LeftButton;
    if (drag_) {
        followDrag(from);
    } else if (picker && event->buttons() != Qt::NoButton && (!left || !tool_)) {
        // The plain drag does what is done most: it turns a box, and spins a globe.
        const bool plain = left && !(event->modifiers() & Qt::ShiftModifier);
        const Camera& camera = studio_.scene().camera();
        const bool turns = plain == (studio_.scene().view == ViewKind::Box);
        studio_.document.setCamera(turns ? picker->turned(camera, lastPoint_ - from)
                                         : picker->panned(camera, lastPoint_ - from));
        return;
    } else if (!tool_) {
        setCursor(gripAt(lastPoint_) ? Qt::SizeAllCursor : Qt::ArrowCursor);
    }
    if (tool_) update();
    Q_EMIT studio_.hovered(placeAt(lastPoint_));
}

void ViewWidget::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton) return;
    const std::optional<LonLat> place = placeAt(event->position());
    const bool wasDragged = QLineF(pressedPoint_, event->position()).length() > 8;
    const std::optional<DrawnShape> box =
        drag_ && tool_ == Kind::Box ? std::optional(sketch()) : std::nullopt;
    drag_.reset();
    grip_.reset();
    update();
    if (place && tool_ == Kind::Point) Q_EMIT drawn({Kind::Point, {*place}});
    if (box && box->corners[0].lon != box->corners[2].lon && box->corners[0].lat != box->corners[2].lat)
        Q_EMIT drawn(*box);
    // One drag is a straight line.
    if (place && wasDragged && tool_ == Kind::Line && corners_.size() == 1) {
        corners_.push_back(*place);
        finishSketch();
    }
}

void ViewWidget::mouseDoubleClickEvent(QMouseEvent* event) {
    corners_.size() > 1 ? finishSketch() : mousePressEvent(event);
}

void ViewWidget::keyPressEvent(QKeyEvent* event) {
    event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter ? finishSketch()
                                                                    : QWidget::keyPressEvent(event);
}

void ViewWidget::wheelEvent(QWheelEvent* event) {
    Camera camera = studio_.scene().camera();
    camera.zoom = std::clamp(camera.zoom * std::pow(1.15, event->angleDelta().y() / 120.0), 0.3, 200.0);
    studio_.document.setCamera(camera);
}

}  // namespace fluxscope
