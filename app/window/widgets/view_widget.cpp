#include "app/window/widgets/view_widget.h"

#include <QMouseEvent>
#include <QPainter>
#include <QPainterPath>
#include <algorithm>

#include "render/chart/map_art.h"
#include "render/scene/palette.h"

namespace fluxscope {

ViewWidget::ViewWidget(Studio& studio) : studio_(studio) {
    setObjectName("view");
    setMinimumSize(240, 160);
    setMouseTracking(true);
    setAttribute(Qt::WA_OpaquePaintEvent);
    connect(&studio, &Studio::frameArrived, this, [this] {
        update();
        // What lies under a resting cursor changes with the camera and the time.
        if (underMouse() && studio_.isSettled()) Q_EMIT hovered(placeAt(lastPoint_));
    });
}

void ViewWidget::setTool(Tool tool) {
    tool_ = tool;
    drag_.reset();
    setCursor(tool == Tool::Navigate ? Qt::ArrowCursor : Qt::CrossCursor);
    update();
}

bool ViewWidget::event(QEvent* event) {
    if (event->type() == QEvent::Resize || event->type() == QEvent::DevicePixelRatioChange) {
        studio_.setViewSize(size() * devicePixelRatioF(), devicePixelRatioF());
    }
    if (event->type() == QEvent::Leave) Q_EMIT hovered(std::nullopt);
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
    if (!drag_ || !frame.picker) return;
    const Chart earth;
    QPainterPath path;
    traceLines(path, outlineOf(earth, draggedBox()), [&](QPointF unit) {
        return frame.picker->pointOf(earth.placeAt({std::min(unit.x(), 1 - 1e-9), unit.y()}));
    });
    painter.setRenderHint(QPainter::Antialiasing);
    painter.strokePath(path, QPen(colours.accent, 1.8, Qt::DashLine));
}

std::optional<LonLat> ViewWidget::placeAt(QPointF point) const {
    return studio_.frame().picker ? studio_.frame().picker->placeAt(point) : std::nullopt;
}

GeoBox ViewWidget::draggedBox() const {
    const auto [west, east] = std::minmax(drag_->from.lon, drag_->to.lon);
    const auto [south, north] = std::minmax(drag_->from.lat, drag_->to.lat);
    // Round numbers, to about a fiftieth of the box.
    const double unit = std::min(
        std::pow(10, std::floor(std::log10(std::max({east - west, north - south, 1e-4}) / 20))), 1.0);
    const auto rounded = [unit](double degrees) { return std::round(degrees / unit) * unit + 0.0; };
    if (east - west > 359) return {-180, rounded(south), 180, rounded(north)};
    return {rounded(wrapLongitude(west)), rounded(south), rounded(-wrapLongitude(-east)), rounded(north)};
}

void ViewWidget::mousePressEvent(QMouseEvent* event) {
    lastPoint_ = event->position();
    const std::optional<LonLat> place = placeAt(lastPoint_);
    if (tool_ == Tool::Box && event->button() == Qt::LeftButton && place) drag_ = {*place, *place};
}

void ViewWidget::mouseMoveEvent(QMouseEvent* event) {
    const QPointF from = std::exchange(lastPoint_, event->position());
    const std::shared_ptr<const Picker> picker = studio_.frame().picker;
    const bool left = event->buttons() == Qt::LeftButton;
    if (drag_) {
        // In small steps, so that a quick drag is followed the way that it went and right up to the map's
        // edge.
        const int steps = static_cast<int>(QLineF(from, lastPoint_).length() / 2) + 1;
        for (int step = 1; step <= steps; ++step) {
            const std::optional<LonLat> place = placeAt(from + (lastPoint_ - from) * step / steps);
            if (place) drag_->to = {wrapLongitude(place->lon, drag_->to.lon - 180), place->lat};
        }
        update();
    } else if (picker && event->buttons() != Qt::NoButton && (!left || tool_ == Tool::Navigate)) {
        // The plain drag does what is done most: it turns a box, and spins a globe.
        const bool plain = left && !(event->modifiers() & Qt::ShiftModifier);
        const Camera& camera = studio_.scene().camera();
        const bool turns = plain == (studio_.scene().view == ViewKind::Box);
        studio_.document.setCamera(turns ? picker->turned(camera, lastPoint_ - from)
                                         : picker->panned(camera, lastPoint_ - from));
        return;
    }
    Q_EMIT hovered(placeAt(lastPoint_));
}

void ViewWidget::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton) return;
    if (const std::optional<LonLat> place = placeAt(event->position()); place && tool_ == Tool::Point)
        Q_EMIT pointDrawn(*place);
    if (!drag_) return;
    const GeoBox box = draggedBox();
    drag_.reset();
    update();
    if (box.west != box.east && box.south != box.north) Q_EMIT boxDrawn(box);
}

void ViewWidget::wheelEvent(QWheelEvent* event) {
    Camera camera = studio_.scene().camera();
    camera.zoom = std::clamp(camera.zoom * std::pow(1.15, event->angleDelta().y() / 120.0), 0.3, 200.0);
    studio_.document.setCamera(camera);
}

}  // namespace fluxscope
