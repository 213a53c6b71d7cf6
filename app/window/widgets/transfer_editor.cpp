#include "app/window/widgets/transfer_editor.h"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>

#include "render/scene/colour_map.h"
#include "render/scene/labels.h"

namespace fluxscope {

TransferEditor::TransferEditor() {
    setObjectName("transfer");
    setFixedHeight(140);
}

void TransferEditor::display(const Layer& layer, std::vector<float> histogram, std::optional<Range> range) {
    curve_ = layer.kind == Layer::Kind::Volume ? layer.opacity : std::vector<OpacityPoint>();
    if (held_ >= std::ssize(curve_)) held_ = -1;
    const std::vector<std::string> names = colourMapNames();
    colourMap_ = std::ranges::find(names, layer.colourMap) == names.end() ? names.front() : layer.colourMap;
    histogram_ = std::move(histogram);
    range_ = range;
    setToolTip(curve_.empty() ? "" : "Opacity. Drag a point, click to add one, right-click to remove it.");
    update();
}

QRectF TransferEditor::plotArea() const { return QRectF(rect()).adjusted(6, 6, -6, -32); }

QPointF TransferEditor::pixelOf(OpacityPoint point) const {
    const QRectF area = plotArea();
    return {area.left() + point.position * area.width(), area.bottom() - point.opacity * area.height()};
}

OpacityPoint TransferEditor::pointAt(QPointF pixel) const {
    const QRectF area = plotArea();
    return {std::clamp((pixel.x() - area.left()) / area.width(), 0.0, 1.0),
            std::clamp((area.bottom() - pixel.y()) / area.height(), 0.0, 1.0)};
}

void TransferEditor::paintEvent(QPaintEvent* /*event*/) {
    if (colourMap_.empty()) return;
    QPainter painter(this);
    const QRectF area = plotArea();
    const ColourMap colours = colourMapOver(colourMap_, range_.value_or(Range()));
    painter.fillRect(area, palette().base());
    painter.fillRect(QRectF(area.left(), area.bottom() + 4, area.width(), 9), gradientOf(colours, area));
    const float tallest = histogram_.empty() ? 0 : std::ranges::max(histogram_);
    for (size_t bin = 0; bin < histogram_.size() && tallest > 0; ++bin) {
        const double share = 1.0 / histogram_.size();
        // The square root keeps rare values in sight.
        painter.fillRect(QRectF(pixelOf({bin * share, std::sqrt(histogram_[bin] / tallest)}),
                                pixelOf({(bin + 1) * share, 0})),
                         palette().mid());
    }
    painter.setPen(palette().placeholderText().color());
    for (const double value : range_ ? roundTicks(*range_, 4) : std::vector<double>()) {
        const QString label = numberLabel(value, 6);
        const double half = fontMetrics().horizontalAdvance(label) / 2.0;
        const double x = pixelOf({(value - range_->low) / (range_->high - range_->low), 0}).x();
        painter.drawText(QPointF(std::min(std::max(x, half), width() - half) - half, height() - 4), label);
    }
    if (curve_.empty()) return;

    QPolygonF line = {pixelOf({0, curve_.front().opacity})};
    for (const OpacityPoint& point : curve_) line << pixelOf(point);
    line << pixelOf({1, curve_.back().opacity});
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(gradientOf(colours, area));
    painter.setOpacity(0.55);
    painter.drawPolygon(QPolygonF(line) << area.bottomRight() << area.bottomLeft());
    painter.setOpacity(1);
    painter.setPen(QPen(palette().text(), 1.4));
    painter.drawPolyline(line);
    painter.setBrush(palette().highlight());
    for (const OpacityPoint& point : curve_) painter.drawEllipse(pixelOf(point), 4, 4);
}

void TransferEditor::mousePressEvent(QMouseEvent* event) {
    if (curve_.empty()) return;
    constexpr double reach = 9;
    const auto distance = [&](const OpacityPoint& point) {
        return QLineF(pixelOf(point), event->position()).length();
    };
    auto nearest = std::ranges::min_element(curve_, {}, distance);
    const bool isOnPoint = distance(*nearest) <= reach;
    if (event->button() == Qt::RightButton && isOnPoint && curve_.size() > 2) {
        curve_.erase(nearest);
    } else if (event->button() == Qt::LeftButton) {
        const OpacityPoint added = pointAt(event->position());
        if (!isOnPoint)
            nearest = curve_.insert(
                std::ranges::upper_bound(curve_, added.position, {}, &OpacityPoint::position), added);
        held_ = static_cast<int>(nearest - curve_.begin());
    }
    Q_EMIT curveEdited(std::vector(curve_));
}

void TransferEditor::mouseMoveEvent(QMouseEvent* event) {
    if (held_ < 0) return;
    OpacityPoint point = pointAt(event->position());
    if (held_ > 0) point.position = std::max(point.position, curve_[held_ - 1].position);
    if (held_ + 1 < std::ssize(curve_)) point.position = std::min(point.position, curve_[held_ + 1].position);
    curve_[held_] = point;
    Q_EMIT curveEdited(std::vector(curve_));
}

void TransferEditor::mouseReleaseEvent(QMouseEvent* /*event*/) { held_ = -1; }

}  // namespace fluxscope
